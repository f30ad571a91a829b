import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import {
  type Entry,
  errorCode,
  isPrompt,
  isResult,
  messageOf,
  oneLine,
  printable,
  textOf,
  UserError,
} from "@rein/core";
import { expandHome } from "@rein/settings";
import type { App } from "../app.ts";
import { promptText } from "../conversation/blocks.ts";
import { shortPath } from "../text/layout.ts";

export function run(app: App, name: string): void {
  const { config } = app.stage;
  const { transcript } = app.agent.session;
  const stamp = new Date().toISOString().slice(0, 19).replace(/[T:]/g, "-");
  const path = resolve(config.cwd, expandHome(name || `conversation-${stamp}.md`, config.paths.home));
  const parts = [`# ${transcript.state("title") ?? "Conversation"}`, ...transcript.history().map(asMarkdown)];
  try {
    writeFileSync(path, `${printable(parts.filter(Boolean).join("\n\n"))}\n`, { flag: "wx" });
  } catch (error) {
    const cause = errorCode(error) === "EEXIST" ? "it already exists" : messageOf(error);
    throw new UserError(`Cannot write ${path}: ${cause}. Give another name.`);
  }
  app.say(`Saved the conversation in ${shortPath(path, config)}.`);
}

function asMarkdown(entry: Entry): string {
  if (isPrompt(entry)) return `## You\n\n${promptText(entry)}\n\n## rein`;
  if (!isResult(entry)) return entry.type === "assistant" ? textOf(entry.message.content) : "";
  const { name, title, diff } = entry.tool;
  const output = diff ? diff.hunks.flatMap(({ lines }) => lines).join("\n") : textOf(entry.message.content[0].content);
  return `**${name}** ${oneLine(title, 200)}\n\n${output.trimEnd().replace(/^/gm, "    ")}`;
}
