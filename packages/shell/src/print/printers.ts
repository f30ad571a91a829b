import { isatty } from "node:tty";
import type { Agent } from "@rein/agent/agent";
import type { Listener } from "@rein/agent/runtime";
import { type AgentEvent, isResult, type JsonObject, oneLine, printable, type TurnResult, textOf } from "@rein/core";
import { complain, writeLine } from "../output.ts";
import type { RunFlags } from "../run-flags.ts";
import { isFailure, resultMessage, resultText } from "./result-message.ts";
import { stamped, writeJson } from "./wire.ts";

/** One output format: what it prints along the way, and what at the end of the run. */
export interface Printer {
  listen: Listener;
  finish(result: TurnResult): void;
}

export async function createPrinter(agent: Agent, flags: RunFlags): Promise<Printer> {
  const { outputFormat = "text", verbose } = flags;
  if (outputFormat === "text") {
    return { listen: verbose ? narrate : reportTrouble, finish: (result) => printAnswer(result, agent) };
  }
  if (outputFormat === "json" && !verbose) {
    return { listen: reportTrouble, finish: (result) => writeJson(stamped(resultMessage(result, agent), agent)) };
  }
  const { streamListener } = await import("./stream-messages.ts");
  if (outputFormat === "stream-json") return { listen: streamListener(agent, flags, writeJson), finish() {} };
  const messages: JsonObject[] = [];
  const listen = streamListener(agent, flags, (message) => messages.push(message));
  return { listen, finish: () => writeJson(messages) };
}

function printAnswer(result: TurnResult, agent: Agent): void {
  const { value } = agent.runtime.structuredOutput;
  const text = value === undefined || isFailure(result) ? resultText(result) : JSON.stringify(value);
  const onScreen = isatty(1);
  writeLine(onScreen ? printable(text) : text);
  // Scripts expect a failure on standard output, where the person who redirected it would not see it.
  if (isFailure(result) && !onScreen && isatty(2)) complain(`rein: ${text}`);
  for (const name of new Set(result.denials.map((denial) => denial.toolName))) {
    complain(`rein: A call to ${name} was denied. Unless a rule or hook forbids it, --allowedTools can allow it.`);
  }
}

function reportTrouble(event: AgentEvent): void {
  if (event.type === "notice") complain(`rein: ${event.text}`);
  if (event.type !== "retry") return;
  const { error, attempt, maxRetries, delayMs } = event;
  complain(`rein: ${error.message} Retry ${attempt} of ${maxRetries} in ${(delayMs / 1000).toFixed(1)} s.`);
}

function narrate(event: AgentEvent): void {
  reportTrouble(event);
  if (event.type === "tool_start") complain(`● ${event.name} ${oneLine(event.title, 160)}`);
  if (event.type !== "entry") return;
  const { entry } = event;
  if (isResult(entry)) complain(`  ${oneLine(textOf(entry.message.content[0].content), 160)}`);
  else if (entry.type === "assistant" && entry.message.stop_reason === "tool_use") {
    const text = textOf(entry.message.content);
    if (text) complain(text);
  }
}
