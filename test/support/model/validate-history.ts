import { reject } from "./api-error.ts";
import { type Block, blocksOf, isThinking, type Message, type RequestBody } from "./messages.ts";
import type { ModelRules } from "./model-rules.ts";

/** Neighbouring messages of one role, which the API merges. */
interface Turn {
  role: string;
  path: string;
  blocks: Block[];
}

/** Checks how the messages follow one another. */
export function checkHistory(body: RequestBody, rules: ModelRules, resumesPause: boolean): void {
  const turns = mergeTurns(body.messages);
  const seenIds = new Set<string>();
  let openCalls: string[] = [];
  for (const [index, turn] of turns.entries()) {
    if (turn.role === "system") checkSystemTurn(turn, turns[index - 1], turns[index + 1], rules);
    checkAnswers(turn, openCalls);
    openCalls = turn.role === "assistant" ? checkAssistantTurn(turn, seenIds) : [];
  }
  checkServerCalls(turns, body);
  if (openCalls.length) rejectUnanswered(`messages.${body.messages.length - 1}`, openCalls);
  if (turns.at(-1)?.role === "assistant" && !rules.prefill && !resumesPause) {
    reject("This model does not support assistant message prefill. The conversation must end with a user message.");
  }
}

function mergeTurns(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const [index, { role, content }] of messages.entries()) {
    const last = turns.at(-1);
    if (last?.role === role) last.blocks = last.blocks.concat(blocksOf(content));
    else turns.push({ role, path: `messages.${index}`, blocks: blocksOf(content) });
  }
  return turns;
}

function checkSystemTurn(turn: Turn, before: Turn | undefined, after: Turn | undefined, rules: ModelRules): void {
  if (!rules.systemMessages) reject(`${turn.path}: role 'system' is not supported on this model`);
  if (before?.role !== "user") reject(`${turn.path}: role 'system' must follow a 'user' message`);
  if (after?.role === "user")
    reject(`${turn.path}: role 'system' must precede an 'assistant' message or end the array`);
}

/** Returns the ids of the calls that the next turn must answer. */
function checkAssistantTurn({ blocks, path }: Turn, seenIds: Set<string>): string[] {
  const last = blocks.at(-1);
  if (last && isThinking(last)) reject(`${path}: The final block in an assistant message cannot be \`thinking\`.`);
  const ids = blocks.filter((block) => block.type === "tool_use").map((block) => block.id ?? "");
  for (const id of ids) {
    if (seenIds.has(id)) reject(`${path}: \`tool_use\` ids must be unique`);
    seenIds.add(id);
  }
  return ids;
}

function checkAnswers({ blocks, path }: Turn, openCalls: string[]): void {
  const answered = new Set<string>();
  const leading = new Set<string>();
  for (const [index, { type, tool_use_id: id = "" }] of blocks.entries()) {
    if (type !== "tool_result") continue;
    if (!openCalls.includes(id)) rejectOrphan(`${path}.content.${index}`, type, id, "tool_use");
    if (answered.has(id)) {
      reject(`${path}: each tool_use must have a single result. Found multiple \`tool_result\` blocks with id: ${id}`);
    }
    answered.add(id);
    // A result that comes after other content does not count as an answer.
    if (index === leading.size) leading.add(id);
  }
  const missing = openCalls.filter((id) => !leading.has(id));
  if (missing.length) rejectUnanswered(path, missing);
}

function checkServerCalls(turns: Turn[], { tools = [] }: RequestBody): void {
  const pending = new Map<string, Block>();
  for (const { role, path, blocks } of turns) {
    for (const block of blocks) {
      if (role === "user" && block.type !== "tool_result" && pending.size) {
        reject(`${path}: \`server_tool_use\` ids were found without a result: ${[...pending.keys()].join(", ")}`);
      }
      if (block.type === "server_tool_use" || block.type === "mcp_tool_use") pending.set(block.id ?? "", block);
      if (block.type.endsWith("_tool_result") && !pending.delete(block.tool_use_id ?? "")) {
        rejectOrphan(path, block.type, block.tool_use_id, "server_tool_use");
      }
    }
  }
  for (const { type, name } of pending.values()) {
    if (type === "server_tool_use" && !tools.some((tool) => tool.name === name)) {
      reject(`A \`server_tool_use\` is pending but no \`${name}\` tool was provided`);
    }
  }
}

function rejectOrphan(path: string, type: string, id: string | undefined, callType: string): never {
  reject(
    `${path}: unexpected \`tool_use_id\` found in \`${type}\` blocks: ${id}. Each \`${type}\` block must have a corresponding \`${callType}\` block in the previous message.`,
  );
}

function rejectUnanswered(path: string, ids: string[]): never {
  reject(
    `${path}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${ids.join(", ")}. Each \`tool_use\` block must have a corresponding \`tool_result\` block in the next message.`,
  );
}
