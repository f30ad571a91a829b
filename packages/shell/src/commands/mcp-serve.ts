import { Agent } from "@rein/agent/agent";
import { callTool } from "@rein/agent/tool-call";
import { availableTools, describeTool } from "@rein/agent/toolbox";
import { splitRules } from "@rein/core";
import { requireTrust } from "@rein/settings";
import type { Command } from "commander";
import { version } from "../../../../package.json";
import { addConfigFlags, type ConfigFlags, configFromFlags } from "../config-flags.ts";
import { exitAfterClosing, exitOnSignals } from "../exit.ts";
import { complain } from "../output.ts";

/** Those that need neither a model nor a person. */
const READING = ["Read", "Glob", "Grep"];
const SERVED = [...READING, "Write", "Edit", "NotebookEdit", "Bash", "TaskStop"];

interface ServeFlags extends ConfigFlags {
  permissionMode?: string;
  allowedTools?: string[];
  disallowedTools?: string[];
  addDir?: string[];
}

export function registerServe(mcp: Command): void {
  addConfigFlags(mcp.command("serve"))
    .description("Offer rein's file, search and shell tools as a stdio MCP server, under your rules and hooks")
    .option("--permission-mode <mode>", "the permission mode")
    .option("--allowedTools, --allowed-tools <rules...>", "calls to allow")
    .option("--disallowedTools, --disallowed-tools <rules...>", "calls to deny")
    .option("--add-dir <directories...>", "more working directories")
    .action(serve);
}

async function serve(flags: ServeFlags): Promise<void> {
  const config = await configFromFlags(flags);
  requireTrust(config);
  const agent = await Agent.create(config, {
    entrypoint: "print",
    persist: false,
    // The user's servers may include this one.
    strictMcpConfig: true,
    tools: SERVED,
    permissionMode: flags.permissionMode,
    allowedTools: flags.allowedTools?.flatMap(splitRules),
    disallowedTools: flags.disallowedTools?.flatMap(splitRules),
    addDirectories: flags.addDir,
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
