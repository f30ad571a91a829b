import type { App } from "../app.ts";
import { outputLines } from "../conversation/blocks.ts";
import { page } from "../dialogs/pager.ts";
import { choose, paragraph, pick } from "../dialogs/prompts.ts";
import { ago } from "../text/layout.ts";

export async function run(app: App): Promise<void> {
  const { stage } = app;
  const { tasks } = app.agent.runtime;
  const options = tasks
    .list()
    .map((task) => ({
      label: task.description,
      detail: `${task.status} · started ${ago(task.startedAt)}`,
      value: task,
    }))
    .reverse();
  if (options.length === 0) return app.say("No background task has been started.");

  await stage.dialogs.open(async (exchange) => {
    const task = await pick(exchange, { title: "Background tasks", options });
    if (!task) return;
    const action = await choose<"show" | "stop">(exchange, {
      title: `Task ${task.id}`,
      body: paragraph(task.description),
      options: [
        { label: "Show its output", value: "show" },
        ...(task.status === "running" ? [{ label: "Stop it", value: "stop" as const }] : []),
      ],
    });
    if (action === "stop") await tasks.stop(task.id);
    if (action !== "show") return;
    const file = Bun.file(task.outputFile);
    const output = (await file.exists()) ? await file.slice(-stage.limits.liveOutputChars).text() : "";
    await page(exchange, { title: task.outputFile, sections: [() => outputLines(output)], startAtEnd: true });
  });
}
