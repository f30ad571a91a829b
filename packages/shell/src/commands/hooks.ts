import type { Agent } from "@rein/agent/agent";
import { toolNamed } from "@rein/agent/toolbox";
import { type JsonObject, oneLine, printable } from "@rein/core";
import { HOOK_EVENTS } from "@rein/hooks/events";
import { nameOf } from "@rein/hooks/handler";
import { type Decision, interpret, merge } from "@rein/hooks/interpret";
import { isJsonObject } from "@rein/settings";
import { Argument, type Command } from "commander";
import { addConfigFlags, type ConfigFlags } from "../config-flags.ts";
import { inspectAgent } from "../inspect-agent.ts";
import { writeLine } from "../output.ts";
import { jsonObject } from "../run-flags.ts";

export function register(program: Command): void {
  const hooks = program.command("hooks").description("List hooks, and try them out");
  addConfigFlags(hooks.command("list"))
    .description("Show each hook with its source")
    .action((flags: ConfigFlags) =>
      inspectAgent(flags, ({ runtime }) => writeLine(printable(runtime.hooks.describe()))),
    );
  addConfigFlags(hooks.command("test"))
    .description("Run an event's hooks on a sample, and explain the outcome")
    .addArgument(new Argument("<event>").choices(Object.keys(HOOK_EVENTS)))
    .option("--input <json>", "fields to put in the sample, such as tool_name and tool_input", jsonObject)
    .action((event: string, flags: ConfigFlags & { input?: JsonObject }) =>
      inspectAgent(flags, (agent) => tryHooks(agent, event, { ...HOOK_EVENTS[event]?.sample, ...flags.input })),
    );
}

async function tryHooks({ runtime, session }: Agent, event: string, fields: JsonObject): Promise<void> {
  const runner = await runtime.hooks.runner();
  const tool = toolNamed(runtime, session, String(fields.tool_name));
  const call =
    tool && isJsonObject(fields.tool_input) ? { id: "toolu_sample", tool, input: fields.tool_input } : undefined;
  const input = runner.inputFor(event, fields, { session });
  const hooks = await runner.select(event, input, { session, call });
  const lines = [`Input: ${JSON.stringify(input)}`];
  const decisions: Decision[] = [];
  for (const hook of hooks) {
    const raw = await runner.run(hook, input, { session });
    const decision = interpret(hook, raw, input);
    decisions.push(decision);
    lines.push("", `${oneLine(nameOf(hook), 200)} (${hook.source})`, `  exit status: ${raw.exitCode ?? "none"}`);
    for (const stream of ["stdout", "stderr"] as const) {
      if (raw[stream].trim()) lines.push(`  ${stream}: ${oneLine(raw[stream], 500)}`);
    }
    lines.push(`  ${explain(decision, event)}`);
  }
  lines.push(
    "",
    hooks.length > 0 ? `Outcome: ${explain(merge(decisions), event)}` : `No ${event} hook matches this input.`,
  );
  writeLine(printable(lines.join("\n")));
}

function explain(decision: Decision, event: string): string {
  const { block, stop, permission, answer, updatedInput, updatedOutput, context, message, error } = decision;
  const effects = [
    error && `Fails without blocking (only exit status 2 blocks): ${error}`,
    block && (HOOK_EVENTS[event]?.blocks ? `Blocks: ${block}` : `Objects, but ${event} cannot be blocked: ${block}`),
    stop && `Ends the turn: ${stop}`,
    !block &&
      permission &&
      (permission.behavior === "ask" ? "Asks you first." : "Allows, unless a rule denies or asks."),
    answer && `Answers the question: ${answer.behavior}.`,
    !block && updatedInput && `Rewrites the input to ${JSON.stringify(updatedInput)}.`,
    updatedOutput !== undefined && "Replaces the tool's output.",
    context.length > 0 && `Tells the model: ${oneLine(context.join(" "), 300)}`,
    message && `Tells you: ${message}`,
  ];
  return effects.filter(Boolean).join(" ") || "Changes nothing.";
}
