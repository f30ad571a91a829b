import { call, newTextOf, type RecordedRequest, type Reply, say } from "../support/index.ts";

export const SMALL_MODEL = ["--model", "claude-haiku-4-5"];
export const SIGNING_MODEL = ["--model", "claude-sonnet-5-6"];
export const ALLOW_BASH = ["--allowedTools", "Bash"];

export const summary = (text = "The notes.") => say(`<analysis>Scratch work.</analysis>\n<summary>${text}</summary>`);

export const asksForSummary = (request: RecordedRequest) => newTextOf(request).includes("nine sections");

/** Usage that makes the conversation count as `tokens` long. */
export const filling = (tokens: number): Reply => ({ usage: { input_tokens: tokens } });

/** A Bash call that prints about `tokens` tokens, each line naming `tag`. */
export const printing = (tag: string, tokens: number, extra: Reply = {}) =>
  call("Bash", { command: `seq -f '%05g ${tag.padEnd(33, ".")}' ${Math.ceil(tokens / 10)}` }, extra);

export const unmarked = <T>(value: T): T =>
  JSON.parse(JSON.stringify(value, (key, field) => (key === "cache_control" ? undefined : field)));

/** All that the cache is keyed on, one string for each block. */
export function cachedParts({ body }: Pick<RecordedRequest, "body">): string[] {
  const { tools, system, messages } = unmarked(body);
  const blocks = messages.flatMap(({ role, content }) => [content].flat().map((block) => [role, block]));
  return [tools, system, ...blocks].map((part) => JSON.stringify(part));
}
