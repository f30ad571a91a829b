import { basename, dirname } from "node:path";
import { plural, type ToolContext, truncate } from "@rein/core";
import { statIfPresent } from "@rein/settings";
import { missingFile, shortPath, statRegularFile } from "../files/paths.ts";
import type { GrepInput } from "../grep.ts";
import { filterGlobs } from "./globs.ts";
import { comparePaths, newestFirst, ripgrep, type Search, type SearchServices, stoppedNote } from "./ripgrep.ts";

export interface GrepOutput {
  mode: NonNullable<GrepInput["output_mode"]>;
  filenames: string[];
  numFiles: number;
  content?: string;
  numLines?: number;
  numMatches?: number;
  totalFiles: number;
  totalLines?: number;
  appliedLimit?: number;
  appliedOffset?: number;
  notes: string[];
}

/** What rg printed for one file, without the name. */
interface FileRows {
  path: string;
  rows: string[];
}

/** Taken from rg past the cut, so that a secret across it is still recognised. */
const BYTES_PAST_CUT = 1024;
const LINE_BREAK = /\n|(?<![\\^])\\n/;
const BINARY_NOTE = /^.*: (WARNING: stopped searching binary file after match|binary file matches) \(found .*\)\n/gm;

export async function runGrep(input: GrepInput, context: ToolContext, services: SearchServices): Promise<GrepOutput> {
  const { session } = context;
  const { limits } = services.config;
  const { output_mode: mode = "files_with_matches", path = session.cwd, offset = 0 } = input;
  const isDirectory = statIfPresent(path)?.isDirectory();
  if (!isDirectory && !statRegularFile(path)) throw missingFile(path, session);
  const directory = isDirectory ? path : dirname(path);
  const globs = filterGlobs(input.glob ?? "", directory, session.cwd).map((glob) => `--glob=${glob}`);
  const query = {
    args: [...matchFlags(input), ...globs, ...outputFlags(input, limits.grepMaxLineChars * 4 + BYTES_PAST_CUT)],
    directory,
    target: isDirectory ? "./" : `./${basename(path)}`,
    terminator: mode === "files_with_matches" ? "\0" : "\n",
  };
  const search = await ripgrep(query, context, services);

  const limit = (input.head_limit ?? limits.grepDefaultResults) || Infinity;
  const end = offset + limit;
  const paging = (
    total: number,
    noun: string,
  ): Pick<GrepOutput, "mode" | "appliedLimit" | "appliedOffset" | "notes"> => {
    const notes = stoppedNote(search);
    if (total > end) notes.push(`Showing ${offset + 1}-${end} of ${plural(total, noun)}. Continue with offset ${end}.`);
    if (total > 0 && offset >= total) notes.push(`Offset ${offset} is past the ${plural(total, noun)} found.`);
    if (total === 0 && !input.multiline && LINE_BREAK.test(input.pattern))
      notes.push("No matches found. A pattern can match a line break only with multiline set.");
    if (!isDirectory && search.output.match(BINARY_NOTE)) notes.push("The file matches, but it is binary.");
    return { mode, appliedLimit: total > end ? limit : undefined, appliedOffset: offset || undefined, notes };
  };

  if (mode === "files_with_matches") {
    const all = newestFirst(search);
    const filenames = all.slice(offset, end).map((file) => shortPath(file, session));
    return { filenames, numFiles: filenames.length, totalFiles: all.length, ...paging(all.length, "file") };
  }

  const files = rowsByFile(search);
  const totals = { filenames: [], totalFiles: files.length };
  if (mode === "count") {
    const lines = files.slice(offset, end).map((file) => `${shortPath(file.path, session)}:${file.rows[0]}`);
    const numMatches = files.reduce((sum, file) => sum + Number(file.rows[0]), 0);
    return {
      ...totals,
      numFiles: lines.length,
      content: lines.join("\n"),
      numMatches,
      ...paging(files.length, "file"),
    };
  }

  const lines: string[] = [];
  let totalLines = 0;
  let numFiles = 0;
  for (const file of files) {
    const [from, to] = [Math.max(0, offset - totalLines), end - totalLines];
    totalLines += file.rows.length;
    if (to <= 0 || from >= file.rows.length) continue;
    numFiles++;
    const rows = services.secrets.mask(file.rows.slice(0, to).join("\n")).split("\n").slice(from);
    const name = isDirectory ? shortPath(file.path, session) : undefined;
    for (const row of rows) lines.push(formatRow(row, name, input["-n"] ?? true, limits.grepMaxLineChars));
  }
  return {
    ...totals,
    numFiles,
    content: lines.join("\n"),
    numLines: lines.length,
    totalLines,
    ...paging(totalLines, "line"),
  };
}

function matchFlags(input: GrepInput): string[] {
  return [
    `--regexp=${input.pattern}`,
    // Look-around needs PCRE2, and `$` should match before CRLF too.
    "--engine=auto",
    "--crlf",
    ...(input.type ? [`--type=${input.type}`] : []),
    ...(input["-i"] ? ["--ignore-case"] : []),
    ...(input.multiline ? ["--multiline", "--multiline-dotall"] : []),
  ];
}

function outputFlags(input: GrepInput, maxLineBytes: number): string[] {
  if (input.output_mode === "count") return ["--count", "--with-filename"];
  if (input.output_mode !== "content") return ["--files-with-matches"];
  const around = input.context ?? input["-C"] ?? 0;
  return [
    ...["--with-filename", "--line-number", "--no-heading", "--no-context-separator"],
    ...[`--max-columns=${maxLineBytes}`, "--max-columns-preview"],
    ...[`--before-context=${input["-B"] ?? around}`, `--after-context=${input["-A"] ?? around}`],
    ...(input["-o"] ? ["--only-matching"] : []),
  ];
}

/** Sorted by path, so that pages fit together although rg searches in parallel. */
function rowsByFile(search: Search): FileRows[] {
  const { output } = search;
  const files: FileRows[] = [];
  let current: { name: string; rows: string[] } | undefined;
  let start = 0;
  for (let split = output.indexOf("\0"); split >= 0; split = output.indexOf("\0", start)) {
    const name = output.slice(start, split);
    if (name !== current?.name) {
      current = { name: name.includes("\n") ? name.replace(BINARY_NOTE, "") : name, rows: [] };
      const path = search.locate(current.name);
      if (path) files.push({ path, rows: current.rows });
    }
    start = output.indexOf("\n", split) + 1 || output.length;
    current.rows.push(output.slice(split + 1, output[start - 2] === "\r" ? start - 2 : start - 1));
  }
  return files.sort(comparePaths);
}

/** A row is `12:text` for a match and `12-text` for context. */
function formatRow(row: string, name: string | undefined, numbered: boolean, maxChars: number): string {
  const at = row.search(/[:-]/);
  const fields = [
    ...(name ? [name] : []),
    ...(numbered ? [row.slice(0, at)] : []),
    truncate(row.slice(at + 1), maxChars),
  ];
  return fields.join(row[at]);
}
