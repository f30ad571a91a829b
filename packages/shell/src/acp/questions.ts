import type { PermissionAnswer, PermissionMode, PermissionQuestion } from "@rein/core";
import { describeUpdate } from "@rein/permissions/describe-update";
import { type Config, describeItems } from "@rein/settings";
import type { Choice, Editor } from "./editor.ts";
import { callTitle, changes, markdown, verbatim } from "./tool-calls.ts";

/** As the AskUserQuestion tool has validated it. */
interface Question {
  question: string;
  options: { label: string; description?: string }[];
}

const STOP = { behavior: "deny", interrupt: true } as const;

export async function askPermission(
  editor: Editor,
  question: PermissionQuestion,
  signal: AbortSignal,
): Promise<PermissionAnswer> {
  const { call, verdict, title, diff } = question;
  if (call.tool.name === "AskUserQuestion") return askUserQuestions(editor, question, signal);
  if (call.tool.name === "ExitPlanMode") return approvePlan(editor, question, signal);

  const { suggestions = [] } = verdict;
  const always: Choice<PermissionAnswer> = {
    name: `Yes, and ${suggestions.map(describeUpdate).join(", and ")}`,
    kind: "allow_always",
    value: { behavior: "allow", updatedPermissions: suggestions },
  };
  const choices: Choice<PermissionAnswer>[] = [
    { name: "Yes", kind: "allow_once", value: { behavior: "allow" } },
    ...(suggestions.length > 0 ? [always] : []),
    { name: "No", kind: "reject_once", value: { behavior: "deny" } },
  ];
  const access = call.tool.access(call.input, question.session);
  const subject = access.kind === "shell" ? access.command : JSON.stringify(call.input, null, 2);
  const toolCall = {
    toolCallId: call.id,
    title: callTitle(call.tool.name, title),
    rawInput: call.input,
    ...(diff ? changes(diff) : { content: [verbatim(subject), verbatim(verdict.reason)] }),
  };
  return (await editor.choose(toolCall, choices, signal)) ?? STOP;
}

async function approvePlan(
  editor: Editor,
  { call }: PermissionQuestion,
  signal: AbortSignal,
): Promise<PermissionAnswer> {
  const goAhead = (mode: PermissionMode): PermissionAnswer => ({
    behavior: "allow",
    updatedPermissions: [{ type: "setMode", mode, destination: "session" }],
  });
  const choices: Choice<PermissionAnswer>[] = [
    { name: "Yes, and accept its edits", kind: "allow_always", value: goAhead("acceptEdits") },
    { name: "Yes, and ask before each edit", kind: "allow_once", value: goAhead("default") },
    {
      name: "No, keep planning",
      kind: "reject_once",
      value: { ...STOP, message: "The user did not approve the plan." },
    },
  ];
  const content = [markdown(String(call.input.plan ?? "The model wrote no plan."))];
  const toolCall = { toolCallId: call.id, title: "Go ahead with this plan?", content };
  return (await editor.choose(toolCall, choices, signal)) ?? STOP;
}

async function askUserQuestions(
  editor: Editor,
  { call }: PermissionQuestion,
  signal: AbortSignal,
): Promise<PermissionAnswer> {
  const answers: Record<string, string> = {};
  for (const { question, options } of call.input.questions as Question[]) {
    const choices: Choice<string | undefined>[] = [
      ...options.map(({ label }) => ({ name: label, kind: "allow_once" as const, value: label })),
      { name: "Answer in my own words", kind: "reject_once", value: undefined },
    ];
    const content = [
      markdown(options.map(({ label, description = "" }) => `- **${label}** ${description}`).join("\n")),
    ];
    const answer = await editor.choose({ toolCallId: call.id, title: question, content }, choices, signal);
    if (answer === undefined) return { ...STOP, message: "The user will answer in their next message." };
    answers[question] = answer;
  }
  return { behavior: "allow", updatedInput: { ...call.input, answers } };
}

/** ACP has no question of this kind, so it is put as a tool call's. */
export async function askTrust(editor: Editor, config: Config, signal: AbortSignal): Promise<boolean | undefined> {
  const toolCall = {
    toolCallId: `trust-${crypto.randomUUID()}`,
    title: "Trust this project's configuration?",
    content: [markdown("It can run programs on this machine."), verbatim(describeItems(config.trust.pending))],
  };
  const choices: Choice<boolean>[] = [
    { name: "Trust it until it changes", kind: "allow_always", value: true },
    { name: "Go on without it", kind: "reject_once", value: false },
  ];
  editor.show({ sessionUpdate: "tool_call", ...toolCall, kind: "other", status: "pending" });
  let trusted: boolean | undefined;
  try {
    trusted = await editor.choose(toolCall, choices, signal);
    return trusted;
  } finally {
    const status = trusted ? "completed" : "failed";
    editor.show({ sessionUpdate: "tool_call_update", toolCallId: toolCall.toolCallId, status });
  }
}
