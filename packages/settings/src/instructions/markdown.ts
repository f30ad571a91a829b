export interface InstructionText {
  /** Without block comments. */
  text: string;
  /** What follows each `@` in prose. */
  imports: string[];
}

const FENCE = /^\s*(`{3,}|~{3,}(?!~))[^`]*$/;
const CODE_SPAN = /``[^`]*(?:`[^`]+)*``|`[^`]*`/g;
const IMPORT = /(?<![\w@/\\.-])@((?:\\ |\S)+)/g;

/** Drops block comments and finds imports, leaving code alone. Takes LF line ends. */
export function scanInstructions(source: string): InstructionText {
  const kept: string[] = [];
  const imports: string[] = [];
  const lines = source.split("\n");
  const lastCommentEnd = lines.findLastIndex((line) => line.includes("-->"));
  let fence: string | undefined;
  let inComment = false;
  for (const [index, whole] of lines.entries()) {
    let line = whole;
    if (fence) {
      if (line.trim().startsWith(fence) && /^\s*[`~]+\s*$/.test(line)) fence = undefined;
      kept.push(line);
      continue;
    }
    // A comment that never closes would swallow the rest of the file.
    if (inComment || (index <= lastCommentEnd && /^ {0,3}<!--/.test(line))) {
      const end = line.indexOf("-->");
      inComment = end === -1;
      line = inComment ? "" : line.slice(end + "-->".length).trimStart();
      if (line === "") continue;
    }
    fence = FENCE.exec(line)?.[1];
    kept.push(line);
    if (!line.includes("@")) continue;
    for (const [, name = ""] of line.replace(CODE_SPAN, " ").matchAll(IMPORT))
      imports.push(name.replaceAll("\\ ", " "));
  }
  return { text: kept.join("\n").trim(), imports };
}
