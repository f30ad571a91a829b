import * as z from "zod";
import type { HandlerOf, RawResult } from "../handler.ts";
import system from "./judge.md" with { type: "text" };

/** One question to a model, with tools or without; gives its last text. */
export type AskModel = (question: {
  system: string;
  prompt: string;
  model?: string;
  withTools: boolean;
}) => Promise<string>;

const verdictSchema = z.object({
  ok: z.boolean().optional(),
  decision: z.enum(["approve", "block"]).optional(),
  reason: z.string().optional(),
  impossible: z.boolean().optional(),
});

export async function runModel(
  handler: HandlerOf<"prompt" | "agent">,
  event: string,
  input: string,
  ask: AskModel,
): Promise<RawResult> {
  const { prompt: template, model } = handler;
  const prompt = template.includes("$ARGUMENTS")
    ? template.replaceAll("$ARGUMENTS", () => input)
    : `${template}\n\n${input}`;
  const withTools = handler.type === "agent";
  const {
    ok,
    decision,
    reason = "A hook's check failed.",
    impossible,
  } = lastVerdict(await ask({ system, prompt, model, withTools }));

  const passed = (ok ?? decision !== "block") || (impossible && event.endsWith("Stop"));
  const endsTurn = event.endsWith("ToolUse") && !withTools && !handler.continueOnBlock;
  const output = passed ? {} : { decision: "block", reason, ...(endsTurn && { continue: false, stopReason: reason }) };
  return { exitCode: 0, stdout: JSON.stringify(output), stderr: "" };
}

/** Models wrap the object in prose or a fence, whatever they are told. */
function lastVerdict(text: string): z.infer<typeof verdictSchema> {
  const end = text.lastIndexOf("}") + 1;
  for (const { index } of [...text.matchAll(/\{\s*"(?:ok|decision|reason)"/g)].reverse()) {
    try {
      return verdictSchema.parse(JSON.parse(text.slice(index, end)));
    } catch {
      // That brace was inside the object, or in the prose before it.
    }
  }
  throw new Error('the model did not answer with {"ok": true} or {"ok": false}');
}
