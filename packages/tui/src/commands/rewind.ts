import { isPrompt, oneLine, plural, UserError } from "@rein/core";
import type { App } from "../app.ts";
import { promptText } from "../conversation/blocks.ts";
import { choose, type Option, paragraph, pick } from "../dialogs/prompts.ts";
import { ago, shortPath } from "../text/layout.ts";

type Scope = "both" | "conversation" | "code";

export async function run(app: App): Promise<void> {
  const { agent, stage, view, composer } = app;
  const { session, runtime } = agent;
  const prompts = session.transcript.history().filter(isPrompt).reverse();
  if (prompts.length === 0) throw new UserError("There is nothing to rewind yet.");

  const points = prompts.map((entry) => ({
    label: promptText(entry),
    detail: ago(Date.parse(entry.timestamp)),
    value: entry,
  }));
  const prompt = await stage.dialogs.open((exchange) => pick(exchange, { title: "Rewind to before", options: points }));
  if (!prompt) return;

  const plan = await runtime.checkpoints.rewindFiles(session, prompt.uuid, { dryRun: true });
  const files = plan.filesChanged.map((path) => shortPath(path, stage.config));
  const effect =
    files.length > 0 ? `Code: +${plan.insertions} -${plan.deletions} in ${files.join(", ")}` : "No code to take back.";
  const options: Option<Scope>[] = [
    { label: "Code and conversation", value: "both" },
    { label: "Conversation only", value: "conversation" },
    { label: "Code only", value: "code" },
  ];
  const scope = await stage.dialogs.open((exchange) =>
    choose(exchange, {
      title: "What should go back?",
      body: paragraph(`${oneLine(promptText(prompt), 200)}\n\n${effect}\nChanges made by shell commands stay.`),
      options: options.filter(({ value }) => files.length > 0 || value === "conversation"),
    }),
  );
  if (!scope) return;
  if (agent.busy) throw new UserError("A turn has started meanwhile. Press Esc, then rewind again.");

  const result = scope === "conversation" ? undefined : await runtime.checkpoints.rewindFiles(session, prompt.uuid);
  if (scope !== "code") {
    agent.rewind(prompt.uuid);
    composer.text = promptText(prompt);
  }
  for (const { path, reason } of (result ?? plan).skipped) view.notice("warning", `${path} stays as it is: ${reason}`);
  const taken = [scope !== "code" && "the conversation", result && plural(result.filesChanged.length, "file")];
  app.say(`Rewound ${taken.filter(Boolean).join(" and ")}.`);
}
