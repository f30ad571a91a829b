import { type Content, type Session, UserError } from "@rein/core";
import type { Listed } from "./client.ts";
import type { Connection } from "./connection.ts";
import { convertContent } from "./content.ts";
import type { ContentServices } from "./services.ts";

export function argumentHint(prompt: Listed<"prompts">): string {
  return (prompt.arguments ?? []).map(({ name, required }) => (required ? `<${name}>` : `[${name}]`)).join(" ");
}

/** Words fill the arguments in order, quotes group words, and the last argument takes all that is left. */
export function promptArguments(prompt: Listed<"prompts">, typed: string): Record<string, string> {
  const declared = prompt.arguments ?? [];
  const words = [...typed.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)];
  const values: Record<string, string> = {};
  for (const [index, { name, required }] of declared.entries()) {
    const word = words[index];
    if (!word && required) throw new UserError(`This prompt needs ${name}. Its arguments are: ${argumentHint(prompt)}`);
    if (!word) continue;
    const takesRest = index === declared.length - 1 && words.length > declared.length;
    values[name] = takesRest ? typed.slice(word.index) : (word[1] ?? word[2] ?? word[0]);
  }
  return values;
}

export async function expandPrompt(
  connection: Connection,
  prompt: Listed<"prompts">,
  typed: string,
  { session, signal }: { session: Session; signal: AbortSignal },
  services: ContentServices,
): Promise<Content> {
  const params = { name: prompt.name, arguments: promptArguments(prompt, typed) };
  const { messages } = await connection.use(signal, (client, options) => client.getPrompt(params, options));
  const blocks = messages.map(({ content }) => content);
  if (!prompt.arguments?.length && typed) blocks.push({ type: "text", text: typed });
  const content = await convertContent(blocks, session, services);
  if (content.length === 0) throw new UserError(`The prompt ${prompt.name} came back empty. Check its arguments.`);
  return content;
}
