import { lazy, type Tool } from "@rein/core";
import { askUserQuestionTool } from "@rein/permissions/ask-user-question";
import {
  announcePlanMode,
  enterPlanModeTool,
  exitPlanModeTool,
  planPath,
  readPlan,
  reattachPlan,
} from "@rein/permissions/plan";
import type { Command, Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

const planCommand: Command = {
  name: "plan",
  description: "Plan before changing anything, or show the plan",
  argumentHint: "[task]",
  run(args, { session }) {
    const wasPlanning = session.mode === "plan";
    session.mode = "plan";
    if (args.trim()) return { prompt: args };
    if (!wasPlanning) return { text: "Plan mode is on. Nothing changes until you approve a plan." };
    return { text: readPlan(session) ?? "Plan mode is on, and there is no plan yet." };
  },
};

export function planFeature(runtime: Runtime): Feature {
  const { config, host, options, permissions } = runtime;
  const [enter, exit, askUser] = [lazy(enterPlanModeTool), lazy(exitPlanModeTool), lazy(askUserQuestionTool)];
  // Decided once, since a changed tool list costs the whole cache.
  const answerer = lazy(() => {
    if (config.bare) return undefined;
    if (host.requestPermission || runtime.hooks.listensTo("PermissionRequest")) return "reliable";
    return runtime.hooks.listensTo("PreToolUse") ? "possible" : undefined;
  });
  const named = (name: string): boolean => options.tools?.includes(name) === true;
  const unlistedExit = lazy((): Tool => ({ ...exit(), deferred: true }));

  return {
    tools(session): Tool[] {
      if (session.subagent) return [];
      // The first request settles the list, so that neither a resume nor a change of mode alters it.
      const planning = session.mode === "plan";
      const listed = session.transcript.prefix?.tools.some(({ name }) => name === "ExitPlanMode") ?? planning;
      // A run that enters plan mode with nobody to approve the plan could never leave it.
      const enters = answerer() === "reliable" || named("EnterPlanMode");
      return [
        ...(answerer() || named("AskUserQuestion") ? [askUser()] : []),
        ...(enters ? [enter()] : []),
        ...(answerer() || enters || listed || named("ExitPlanMode") ? [exit()] : planning ? [unlistedExit()] : []),
      ];
    },
    commands: () => [planCommand],
    sessionStarted(session) {
      if (!session.subagent) permissions.allowDirectory(planPath(session), "edit");
    },
    beforeRequest: announcePlanMode,
    afterCompaction: reattachPlan,
  };
}
