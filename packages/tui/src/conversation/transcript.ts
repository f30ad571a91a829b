import type { Entry } from "@rein/core";
import type { App } from "../app.ts";
import { page } from "../dialogs/pager.ts";
import { renderEntry } from "./blocks.ts";

/** The whole conversation with nothing shortened, read from the transcript, then the output of what is running. */
export async function showTranscript({ stage, agent, view }: App): Promise<void> {
  const spaced = (rows: string[]): string[] => (rows.length > 0 ? ["", ...rows] : []);
  const render = (entry: Entry): string[] => spaced(renderEntry(entry, stage, true));
  const sections = agent.session.transcript.history().map((entry) => () => render(entry));
  const since: string[][] = [];
  const unsubscribe = agent.subscribe((event, session) => {
    if (event.type === "entry" && !session.subagent) since.push(render(event.entry));
  });
  const tail = (): string[] => [...since.flat(), ...spaced(view.activity.render(true))];
  await stage.dialogs
    .open((exchange) => page(exchange, { title: "Transcript", sections, tail, startAtEnd: true }))
    .finally(unsubscribe);
}
