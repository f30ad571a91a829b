import type { JsonObject } from "@rein/core";
import { isJsonObject } from "./json.ts";

export interface Frontmatter {
  data: JsonObject;
  body: string;
}

const BLOCK = /^---[ \t]*\n((?:[^\n]*\n)*?)---[ \t]*(?:\n|$)/;
/** Missing a block over these would drop its restrictions in silence. */
const BLANKS_BEFORE_BLOCK = /^\s+(?=---[ \t]*\n[\w-]+:)/;
const KEY = /^([A-Za-z_][\w-]*):(?:[ \t]|$)/;

/** Keys whose value is text, even where YAML would read a list or a number. */
const TEXT_KEYS = new Set(["name", "description", "argument-hint", "version", "when_to_use"]);

/** A broken description runs on, over lines such as `user: "hi"`, until one of these. */
const KNOWN_KEYS = new Set([
  ...TEXT_KEYS,
  ...`agent allowed-tools arguments background color context disable-model-invocation disallowed-tools
  disallowedTools effort hooks initialPrompt isolation keep-coding-instructions license maxTurns mcpServers memory
  metadata model omitClaudeMd paths permissionMode shell skills tools user-invocable`.split(/\s+/),
]);

/** Splits Markdown into frontmatter and body, with LF line ends. Invalid YAML is recovered key by key. */
export function parseFrontmatter(source: string): Frontmatter {
  const text = source
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replace(BLANKS_BEFORE_BLOCK, "");
  const match = BLOCK.exec(text);
  if (!match) return { data: {}, body: text };
  // Text pasted from a web page often has no-break spaces, which YAML does not take for spaces.
  const block = (match[1] ?? "").replaceAll("\u00a0", " ");
  const data = parseMapping(block) ?? recover(block);
  for (const key of TEXT_KEYS) {
    if (key in data && typeof data[key] !== "string") data[key] = literalValue(entries(block).get(key) ?? "");
  }
  return { data, body: text.slice(match[0].length) };
}

function parseMapping(yaml: string): JsonObject | undefined {
  try {
    const value = Bun.YAML.parse(yaml);
    // A few aliases can describe a value that is endless, or too large to walk.
    let budget = yaml.length;
    JSON.stringify(value, (_key, inner) => {
      if (budget-- < 0) throw new RangeError("Aliases expand too far");
      return inner;
    });
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function recover(block: string): JsonObject {
  return Object.fromEntries(
    [...entries(block)].map(([key, entry]) => {
      const parsed = parseMapping(entry);
      return [key, parsed && Object.keys(parsed).length === 1 ? parsed[key] : literalValue(entry)];
    }),
  );
}

/** Each top-level key with all of its lines. */
function entries(block: string): Map<string, string> {
  const found = new Map<string, string>();
  let current: string | undefined;
  for (const line of block.split("\n")) {
    const key = KEY.exec(line)?.[1];
    if (key && (current !== "description" || KNOWN_KEYS.has(key))) {
      current = key;
      found.set(key, line);
    } else if (current) {
      found.set(current, `${found.get(current)}\n${line}`);
    }
  }
  return found;
}

function literalValue(entry: string): string {
  return entry.slice(entry.indexOf(":") + 1).trim();
}
