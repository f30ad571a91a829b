import { join } from "node:path";
import {
  defineTool,
  defuseTags,
  fillTemplate,
  type PermissionMode,
  perSession,
  type Session,
  type Tool,
  ToolError,
} from "@rein/core";
import { readTextFile, writeAtomic } from "@rein/settings";
import * as z from "zod";
import enterDescription from "./texts/enter-plan-mode.md" with { type: "text" };
import exitDescription from "./texts/exit-plan-mode.md" with { type: "text" };
import keptText from "./texts/plan-kept.md" with { type: "text" };
import onText from "./texts/plan-mode.md" with { type: "text" };
import offText from "./texts/plan-mode-off.md" with { type: "text" };
import subagentText from "./texts/plan-mode-subagent.md" with { type: "text" };

const KEY = "plan-mode";

const stateOf = perSession<{
  /** Whether the model was last told that it is planning. An approval can change the mode before ExitPlanMode runs. */
  told: boolean;
  /** The mode to go back to. */
  before: PermissionMode;
}>(() => ({ told: false, before: "default" }));

const isPlanning = (session: Session): boolean => session.mode === "plan" || stateOf(session).told;

export function planPath({ transcript }: Session): string {
  return join(transcript.directory, "plan.md");
}

export function readPlan(session: Session): string | undefined {
  return readTextFile(planPath(session))?.trim() || undefined;
}

/** Tells the model when plan mode starts and ends. The key keeps it from being told twice. */
export function announcePlanMode(session: Session): void {
  const state = stateOf(session);
  const remind = (text: string): void => session.remind({ kind: KEY, key: KEY, role: "system", text });
  state.told = session.mode === "plan";
  if (state.told) {
    remind(fillTemplate(session.subagent ? subagentText : onText, { path: planPath(session) }));
    return;
  }
  state.before = session.mode;
  if (session.transcript.announced(KEY) !== undefined) remind(offText.trim());
}

export function reattachPlan(session: Session): void {
  const plan = readPlan(session);
  if (!plan) return;
  const text = fillTemplate(keptText, { path: planPath(session), plan: defuseTags(plan) });
  session.remind({ kind: "plan", key: "plan", role: "user", text });
}

export function enterPlanModeTool(): Tool {
  return defineTool({
    name: "EnterPlanMode",
    description: enterDescription,
    input: z.object({}),
    access: () => ({ kind: "internal" }),
    title: () => "",
    run(_input, { session }) {
      session.mode = "plan";
      return { message: "Entered plan mode." };
    },
    render: ({ message }) => message,
  });
}

export function exitPlanModeTool(): Tool {
  return defineTool({
    name: "ExitPlanMode",
    description: exitDescription,
    input: z.object({ plan: z.string().optional(), planFilePath: z.string().optional() }),
    jsonSchema: { type: "object", properties: {} },
    normalize: ({ plan }, session) => ({ plan: plan ?? readPlan(session), planFilePath: planPath(session) }),
    access: (_input, session) => ({ kind: isPlanning(session) ? "interactive" : "internal" }),
    title: () => "",
    run({ plan }, { session }) {
      if (!isPlanning(session)) throw new ToolError("Plan mode is not on, so there is nothing to approve. Carry on.");
      const filePath = planPath(session);
      const planWasEdited = plan !== undefined && plan.trim() !== (readPlan(session) ?? "");
      if (planWasEdited) writeAtomic(filePath, plan);
      if (session.mode === "plan") session.mode = stateOf(session).before;
      return { plan: plan ?? null, isAgent: false, filePath, planWasEdited };
    },
    render: ({ plan, planWasEdited }) =>
      planWasEdited
        ? `The user approved this plan. Carry it out.\n\n${plan}`
        : "The user approved the plan. Carry it out.",
  });
}
