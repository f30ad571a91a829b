import { Agent } from "@rein/agent/agent";
import type { Host } from "@rein/agent/options";
import { isPrompt } from "@rein/core";
import { credentialStatus } from "@rein/providers/credentials";
import { trustProject } from "@rein/settings";
import { App } from "@rein/tui/app";
import { screenCommands } from "@rein/tui/commands/index";
import { Stage } from "@rein/tui/stage";
import { agentOptions } from "./agent-options.ts";
import { configFromFlags } from "./config-flags.ts";
import { exitAfterClosing, exitOnSignals } from "./exit.ts";
import type { RunFlags } from "./run-flags.ts";

export async function runTerminal(prompt: string, flags: RunFlags): Promise<void> {
  const options = { ...agentOptions(flags, "terminal"), screenCommands };
  const stage = new Stage(await configFromFlags(flags), flags.verbose);
  try {
    if (stage.config.trust.pending.length > 0) await settleTrust(stage, flags);
    if (!credentialStatus(stage.config, options).configured) {
      const { setUpProvider } = await import("@rein/tui/dialogs/login");
      if (!(await stage.dialogs.open(setUpProvider))) process.exit(1);
    }
    if (flags.resume === true) {
      const { pickConversation } = await import("@rein/tui/commands/resume");
      options.resume = (await pickConversation(stage)) ?? process.exit(1);
    }

    const host: Host = {
      requestPermission: (question, signal) => app.requestPermission(question, signal),
      elicit: (question, signal) => app.elicit(question, signal),
    };
    const app: App = new App(stage, await Agent.create(stage.config, options, host));
    exitOnSignals(app.agent, () => stage.close());
    await app.run(prompt);
    await leave(app);
  } finally {
    stage.close();
  }
}

async function settleTrust(stage: Stage, flags: RunFlags): Promise<void> {
  const { askTrust } = await import("@rein/tui/dialogs/trust");
  const answer = await stage.dialogs.ask((exchange) => askTrust(exchange, stage.config));
  if (!answer) process.exit(1);
  if (answer === "without") return;
  await trustProject(stage.config);
  stage.config = await configFromFlags(flags);
}

async function leave({ stage, agent }: App): Promise<never> {
  stage.close();
  // Closing is done once, so this reason stands, and the last line reports any failure.
  await agent.close("prompt_input_exit").catch(() => {});
  const { path, live, sessionId } = agent.session.transcript;
  if (path && live.some((entry) => isPrompt(entry) || entry.type === "compaction")) {
    stage.print([`To go on with this conversation: rein --resume ${sessionId}`]);
  }
  return exitAfterClosing(agent, 0);
}
