import type { Settings } from "@rein/settings";
import type { OutputStyle } from "./output-styles.ts";
import engineering from "./texts/engineering.md" with { type: "text" };
import git from "./texts/git.md" with { type: "text" };
import system from "./texts/system.md" with { type: "text" };

/** Holds nothing that differs between runs, so that every conversation shares one cached prefix. */
export function builtInSystemPrompt(settings: Settings, style: OutputStyle | undefined): string {
  const codes = style?.keepsCodingInstructions ?? true;
  return joinParts(
    system,
    codes ? engineering : undefined,
    codes && settings.includeGitInstructions !== false ? git : undefined,
    style && `# Output style: ${style.name}\n${style.text}`,
  );
}

export function joinParts(...parts: (string | undefined)[]): string {
  return parts.flatMap((part) => part?.trim() || []).join("\n\n");
}
