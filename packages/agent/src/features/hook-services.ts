import { type AgentDefinition, abortable, lazy, textBlock, textOf } from "@rein/core";
import type { HookServices } from "@rein/hooks/runner";
import { Reaper } from "@rein/tools/shell/reaper";
import type { Runtime } from "../runtime.ts";
import { toolNamed } from "../toolbox.ts";

const HOOK_AGENT = "agent hook";

export function hookServices(runtime: Runtime): HookServices {
  const reaper = lazy(() => new Reaper(runtime.config.env.PATH));
  return {
    guard: (start) => reaper().guard(start),
    ruleMatches: (rule, call, session) => runtime.permissions.matches(rule, call, session),
    mask: (text) => runtime.secrets.mask(text),
    isHookAgent: (session) => session.subagent?.definition.source === HOOK_AGENT,

    sourceBeforeCommands(path) {
      if (!runtime.shell.envFiles.includes(path)) runtime.shell.envFiles.push(path);
    },

    askModel:
      (session, signal) =>
      async ({ system, prompt, model = "haiku", withTools }) => {
        if (!withTools) {
          const request = {
            model: await runtime.models.resolve(model, session.model),
            system: [textBlock(system)],
            tools: [],
            messages: [{ role: "user" as const, content: [textBlock(prompt)] }],
          };
          return textOf((await session.sample(request, "hook", signal)).message.content);
        }
        const definition: AgentDefinition = {
          name: "hook",
          description: "",
          source: HOOK_AGENT,
          prompt: () => system,
          tools: ["Read", "Grep", "Glob", "Bash"],
          permissionMode: "dontAsk",
          maxTurns: runtime.config.limits.agentHookMaxTurns,
        };
        const { runSubagent } = await import("../subagents/subagent.ts");
        const task = { description: "hook", prompt, model, definition, onEnd() {} };
        const ended = await runSubagent(runtime, task, {
          session,
          signal,
          toolUseId: crypto.randomUUID(),
          progress() {},
        });
        return ended.status === "completed" ? textOf(ended.content) : "";
      },

    async callMcpTool(name, input, session, signal) {
      await abortable(runtime.mcp.ready(), signal);
      const tool = toolNamed(runtime, session, name);
      if (!tool) throw new Error(`no connected server offers ${name}`);
      return textOf(
        tool.render(await tool.run(input, { session, signal, toolUseId: crypto.randomUUID(), progress() {} })),
      );
    },
  };
}
