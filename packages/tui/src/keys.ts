import { textOf } from "@rein/core";
import type { App } from "./app.ts";
import type { Key } from "./terminal/tty.ts";

interface Binding {
  key: string;
  /** Otherwise the key is the draft's. */
  when?(app: App): boolean;
  run(app: App): unknown;
}

const BINDINGS: Binding[] = [
  { key: "escape", when: ({ composer }) => !composer.isCompleting, run: stopOrClear },
  { key: "ctrl+c", run: stopOrQuit },
  { key: "ctrl+d", when: ({ composer }) => composer.isEmpty, run: quitUnlessWorking },
  { key: "ctrl+b", when: (app) => app.composer.isEmpty, run: ({ agent }) => agent.runtime.shell.moveToBackground() },
  { key: "shift+tab", run: cycleMode },
  { key: "tab", when: ({ agent, composer }) => agent.busy && !composer.isCompleting, run: (app) => app.queueDraft() },
  { key: "up", when: (app) => app.composer.isEmpty && hasWaitingPrompts(app), run: takeBack },
  { key: "?", when: ({ composer }) => composer.isEmpty, run: (app) => app.send("/help", { silent: true }) },
  { key: "ctrl+o", run: async (app) => (await import("./conversation/transcript.ts")).showTranscript(app) },
  { key: "ctrl+r", run: searchHistory },
  { key: "ctrl+g", run: editDraft },
  { key: "ctrl+l", run: ({ stage }) => stage.screen.scrollAway() },
  { key: "ctrl+t", run: ({ view }) => Object.assign(view, { showsTodos: !view.showsTodos }) },
];

export function handleKey(app: App, key: Key): unknown {
  const binding = BINDINGS.find((one) => one.key === key.name && (one.when?.(app) ?? true));
  return binding ? binding.run(app) : app.composer.handle(key);
}

function hasWaitingPrompts({ agent }: App): boolean {
  return agent.queued.length + agent.session.steering.length > 0;
}

/** Moves the prompts that the model has not seen back into the draft. */
function takeBack({ agent, composer }: App): void {
  const texts = agent.withdraw().map(({ content }) => textOf(content));
  if (texts.length > 0) composer.text = [...texts, composer.text].filter(Boolean).join("\n");
}

function interrupt(app: App): void {
  takeBack(app);
  app.agent.interrupt();
}

function stopOrClear(app: App): void {
  const { agent, composer } = app;
  if (agent.busy) interrupt(app);
  else if (composer.isEmpty) {
    if (app.isSecondPress("Esc again to rewind")) app.send("/rewind", { silent: true });
  } else if (app.isSecondPress("Esc again to clear the draft")) composer.text = "";
}

function stopOrQuit(app: App): void {
  if (!app.composer.isEmpty) app.composer.text = "";
  else if (app.isSecondPress("Ctrl+C again to quit")) app.quit();
  else if (app.agent.busy) interrupt(app);
}

function quitUnlessWorking(app: App): void {
  const { busy, runtime } = app.agent;
  const isWorking = busy || runtime.tasks.list().some(({ status }) => status === "running");
  if (!isWorking || app.isSecondPress("Ctrl+D again to stop what is running, and quit")) app.quit();
}

function cycleMode({ agent }: App): void {
  const modes = agent.runtime.permissions.modeCycle();
  agent.setMode(modes[(modes.indexOf(agent.session.mode) + 1) % modes.length] ?? "default");
}

async function searchHistory({ stage, history, composer }: App): Promise<void> {
  const { pick } = await import("./dialogs/prompts.ts");
  const options = history.read().map((text) => ({ label: text, value: text }));
  const chosen = await stage.dialogs.open((exchange) => pick(exchange, { title: "Earlier prompts", options }));
  if (chosen) composer.text = chosen;
}

async function editDraft({ stage, composer }: App): Promise<void> {
  await (await import("./input/external-editor.ts")).editDraft(stage, composer);
}
