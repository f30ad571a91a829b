import { basename, dirname } from "node:path";
import { UserError } from "@rein/core";
import { listSessions } from "@rein/sessions/store";
import { projectSlug } from "@rein/settings";
import type { App } from "../app.ts";
import { pick } from "../dialogs/prompts.ts";
import type { Stage } from "../stage.ts";
import { ago } from "../text/layout.ts";

export async function run({ agent, stage }: App, name: string): Promise<void> {
  const chosen = name || (await pickConversation(stage, agent.session.transcript.sessionId));
  if (chosen) await agent.switchTo(chosen);
}

/** Gives a conversation's id, or undefined if the person cancels. */
export async function pickConversation(stage: Stage, currentId?: string): Promise<string | undefined> {
  for (const allProjects of [false, true]) {
    const options = listSessions(stage.config, { allProjects })
      .filter(({ id, title, firstPrompt }) => id !== currentId && (title || firstPrompt))
      .map(({ id, path, title, firstPrompt, mtime }) => ({
        label: [title, firstPrompt].filter(Boolean).join(" · "),
        detail: allProjects ? `${ago(mtime)} · ${placeOf(path, stage)}` : ago(mtime),
        value: id,
      }));
    if (options.length === 0) continue;
    if (!allProjects) options.push({ label: "Other directories…", detail: "", value: "" });
    const title = allProjects ? "Conversations in every directory" : "Conversations here";
    const chosen = await stage.dialogs.open((exchange) => pick(exchange, { title, options }));
    if (chosen !== "") return chosen;
  }
  throw new UserError("There is no earlier conversation to resume.");
}

/** A transcript's folder is named after its directory, with dashes for slashes and a hash at the end. */
function placeOf(transcriptPath: string, { config }: Stage): string {
  const slug = basename(dirname(transcriptPath)).replace(/\.\w+$/, "");
  return slug.replace(`${projectSlug(config.realHome)}-`, "").replace(/^-/, "");
}
