import { Agent } from "@rein/agent/agent";
import { callTool } from "@rein/agent/tool-call";
import { availableTools, describeTool } from "@rein/agent/toolbox";
import { requireTrust } from "@rein/settings";
import type { Command } from "commander";
import { version } from "../../../../package.json";
import { configFromFlags } from "../config-flags.ts";
import { exitAfterClosing, exitOnSignals } from "../exit.ts";
import { complain } from "../output.ts";
import { addRuleFlags, type RuleFlags, ruleOptions } from "../rule-flags.ts";

/** Those that need neither a model nor a person. */
const READING = ["Read", "Glob", "Grep"];
const SERVED = [...READING, "Write", "Edit", "NotebookEdit", "Bash", "TaskStop"];

export function registerServe(mcp: Command): void {
  addRuleFlags(mcp.command("serve"))
    .description("Offer rein's file, search and shell tools as a stdio MCP server, under your rules and hooks")
    .action(serve);
}

async function serve(flags: RuleFlags): Promise<void> {
  const config = await configFromFlags(flags);
  requireTrust(config);
  const agent = await Agent.create(config, {
    entrypoint: "print",
    persist: false,
    // The user's servers may include this one.
    strictMcpConfig: true,
    tools: SERVED,
    ...ruleOptions(flags),
  });
  const { runtime, session } = agent;
  agent.subscribe((event) => event.type === "notice" && complain(`rein: ${event.text}`));
  exitOnSignals(agent, () => {});
  await agent.start();
  const { serveTools } = await import("@rein/mcp/serve");
  await serveTools({
    version,
    tools: () =>
      availableTools(runtime, session)
        .filter(({ name }) => SERVED.includes(name))
        .map((tool) => ({ ...describeTool(tool), readOnly: READING.includes(tool.name) })),
    async call(name, input, signal) {
      const use = { type: "tool_use", id: crypto.randomUUID(), name, input } as const;
      return (await callTool(use, { session, signal, madeBy: "unattended" })).result;
    },
  });
  await exitAfterClosing(agent, 0);
}
