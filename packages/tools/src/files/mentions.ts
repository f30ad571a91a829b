import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Attachment, defuseTags, messageOf, type Session, ToolError } from "@rein/core";
import { fileAttachment, tokensOf } from "./attach.ts";
import { absolutePath } from "./paths.ts";
import { withinWindow } from "./read-file.ts";
import type { FileServices } from "./services.ts";

export interface Mention {
  path: string;
  offset?: number;
  limit?: number;
}

export interface MentionScope {
  session: Session;
  signal: AbortSignal;
  /** Why this path may not be attached, if so. */
  refusal(path: string): Promise<string | undefined>;
  unreadable?: (path: string) => boolean;
  onAttached(path: string): void;
}

/** A path in quotes or with escaped spaces, as terminals paste it, or a plain word. */
const CANDIDATE =
  /(?:^|[\s(])(?!\()(@?)(?:(?:(?<=@)|(?="[/~]))"([^"\n]{1,4096})"(#\S+)?|'([/~][^'\n]{1,4096})'|((?:\\ |[^\s"])+))/g;
const RANGE = /^(.+?)(?:#L?|:)(\d+)(?:-L?(\d+))?$/;
const PASTED_IMAGE = /^(\/|~\/|\.\.?\/).*\.(png|jpe?g|gif|webp)$/i;
const MAX_PATH_LENGTH = 4096;

/** The `@paths` and pasted image paths of a prompt that `locate` finds. All else is ordinary text. */
function findMentions(text: string, locate: (name: string) => string | undefined): Mention[] {
  const mentions = new Map<string, Mention>();
  for (const [, at, quoted, range = "", singleQuoted, word] of text.matchAll(CANDIDATE)) {
    const written = (quoted ?? singleQuoted ?? word?.replaceAll("\\ ", " ") ?? "") + range;
    if (written.length > MAX_PATH_LENGTH) continue;
    const spellings = [written, written.replace(/[.,;:!?)\]'`。，、？！]{1,8}$/, "")];
    const candidates = spellings.filter((name) => (at ? name : PASTED_IMAGE.test(name)));
    const mention = candidates.map((name) => parseMention(name, locate)).find(Boolean);
    if (mention) mentions.set(JSON.stringify(mention), mention);
  }
  return [...mentions.values()];
}

function parseMention(name: string, locate: (name: string) => string | undefined): Mention | undefined {
  const whole = locate(name);
  if (whole) return { path: whole };
  const [, file, first, last = first] = RANGE.exec(name) ?? [];
  const path = file && locate(file);
  if (!path) return undefined;
  const offset = Math.max(1, Math.min(Number(first), Number(last)));
  return { path, offset, limit: Math.max(offset, Number(first), Number(last)) - offset + 1 };
}

export async function attachMentions(text: string, scope: MentionScope, services: FileServices): Promise<void> {
  const { session, signal } = scope;
  const { limits } = services.config;
  const mentions = findMentions(text, (name) => {
    const path = absolutePath(name, session, services.config);
    return existsSync(path) ? path : undefined;
  });
  const warn = (warning: string): void => session.emit({ type: "notice", level: "warning", text: warning });
  let budget = withinWindow(limits.mentionMaxTokens, session);
  for (const [index, mention] of mentions.entries()) {
    const { path } = mention;
    if (index >= limits.mentionMaxFiles || budget <= 0) {
      return warn(
        `The prompt names more than can be attached, so ${path} and later paths are left for the model to read.`,
      );
    }
    try {
      const refusal = await scope.refusal(path);
      if (refusal) throw new ToolError(refusal);
      const request = { ...mention, maxTokens: Math.min(budget, limits.readMaxTokens), session, signal };
      const attachment = statSync(path).isDirectory()
        ? listing(path, scope, limits.mentionMaxEntries)
        : await fileAttachment(
            "mention",
            `The user's message names ${path}, so it was read for you:`,
            request,
            services,
          );
      budget -= tokensOf(attachment);
      session.remind(attachment);
      scope.onAttached(path);
    } catch (error) {
      signal.throwIfAborted();
      const warning = `${path} was not attached. ${messageOf(error)}`;
      warn(warning);
      session.remind({ kind: "mention", role: "user", text: defuseTags(services.secrets.mask(warning)) });
    }
  }
}

function listing(directory: string, { unreadable }: MentionScope, maxEntries: number): Attachment {
  const names = readdirSync(directory, { withFileTypes: true })
    .filter(({ name }) => !unreadable?.(join(directory, name)))
    .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name))
    .sort();
  const more = names.length > maxEntries ? [`[${names.length - maxEntries} more]`] : [];
  const lines = [
    `The user's message names the directory ${directory}, which holds:`,
    ...names.slice(0, maxEntries),
    ...more,
  ];
  return { kind: "mention", role: "user", text: defuseTags(lines.join("\n")) };
}
