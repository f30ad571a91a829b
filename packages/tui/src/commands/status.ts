import { printable } from "@rein/core";
import { credentialStatus } from "@rein/providers/credentials";
import { configuredEffort } from "@rein/providers/wishes";
import { version } from "../../../../package.json";
import type { App } from "../app.ts";
import { shortPath, table, tokenCount } from "../text/layout.ts";
import { totalTokens } from "./context.ts";

export async function run({ stage, agent: { session, runtime } }: App): Promise<void> {
  const { config, options, extensions } = runtime;
  const { model, transcript } = session;
  const { provider, source } = credentialStatus(config, { model: model.id, profile: options.profile });
  const tokens = totalTokens(await runtime.context.sources(session, new AbortController().signal));
  const { window, warnAt, compactAt, autoCompact } = session.context.usage();
  const paths = (list: string[]): string => list.map((path) => shortPath(path, config)).join("\n");
  const instructions = await runtime.prompt.instructionFiles(session);
  const facts = {
    Version: version,
    Conversation: [transcript.state("title"), transcript.sessionId].filter(Boolean).join("\n"),
    Directories: paths([session.root, ...session.directories]),
    Model: `${model.displayName} (${model.id}), effort ${session.effort ?? configuredEffort(config) ?? "auto"}`,
    Provider: `${provider}, credentials from ${source}`,
    Mode: session.mode,
    Context: `${tokenCount(tokens)} of ${tokenCount(window)}; warns at ${tokenCount(warnAt)}, ${autoCompact ? `compacts at ${tokenCount(compactAt)}` : "never compacts"}`,
    Settings: paths(config.layers.map(({ path }) => path)),
    Instructions: paths(instructions.map(({ path }) => path)),
    Plugins: extensions.plugins.map(({ name }) => name).join(", "),
    Project: config.trust.pending.length > 0 ? "not trusted; `rein trust` shows what is held back" : "",
  };
  const rows = Object.entries(facts).filter(([, text]) => text);
  stage.print(
    table(
      rows.map(([label, text]) => [label, printable(text)]),
      stage.columns,
    ),
  );
}
