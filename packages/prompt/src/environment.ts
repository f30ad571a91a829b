import type { Attachment, Session } from "@rein/core";
import type { Config } from "@rein/settings";

/** The local date and time, as `2027-01-02` and `16:05`. Intl would add milliseconds to start-up. */
export function localClock(now: number): { date: string; time: string } {
  const stamp = new Date(now - new Date(now).getTimezoneOffset() * 60_000).toISOString();
  return { date: stamp.slice(0, 10), time: stamp.slice(11, 16) };
}

export function environment({ isGitRepository }: Config, { root, directories, model }: Session): Attachment {
  const lines = [
    `Working directory: ${root} (${isGitRepository ? "in a" : "not a"} git repository)`,
    ...directories.map((directory) => `Also a working directory: ${directory}`),
    `OS: Linux ${process.arch}`,
    `Model: ${model.displayName} (${model.id})`,
    `Date: ${localClock(Date.now()).date}`,
  ];
  return { kind: "environment", role: "system", key: "environment", text: lines.join("\n") };
}

export function replyLanguage({ settings }: Config): Attachment | undefined {
  if (!settings.language) return undefined;
  return { kind: "instructions", role: "user", key: "language", text: `Reply in this language: ${settings.language}` };
}
