import { plural, type Session } from "@rein/core";
import { removeExpiredSessions } from "@rein/sessions/store";
import { updateOrganisationLimits } from "@rein/settings";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";
import { toolNamed } from "../toolbox.ts";

/** Keeps the settings current, notes in the transcript what a resume needs, and deletes expired conversations. */
export function bookkeepingFeature(runtime: Runtime): Feature {
  const { config, options, spending, hooks } = runtime;

  function keep(session: Session, key: string, value: unknown): void {
    if (session.subagent || Bun.deepEquals(session.transcript.state(key), value)) return;
    session.record({ type: "state", key, value: structuredClone(value) });
  }

  function refreshSettings(session: Session): void {
    const { changed, warnings } = config.refresh();
    // Some files are read only when first needed, after the warnings of the start were shown.
    for (const text of [...config.warnings.splice(0), ...warnings])
      session.emit({ type: "notice", level: "warning", text });
    for (const { source, path } of changed) {
      const fields = { source: `${source === "managed" ? "policy" : source}_settings`, file_path: path };
      if (hooks.listensTo("ConfigChange")) void hooks.fire("ConfigChange", fields, { session });
    }
  }

  function removeExpired(session: Session): void {
    const removed = removeExpiredSessions(config, session.transcript.path);
    const text = `Deleted ${plural(removed, "conversation")} older than cleanupPeriodDays.`;
    if (removed > 0) session.emit({ type: "notice", level: "info", text });
  }

  return {
    sessionStarted(session, source) {
      if (session.subagent) return;
      if (source === "startup") removeExpired(session);
      void updateOrganisationLimits(config);
      const missing = options.tools?.filter((name) => !toolNamed(runtime, session, name));
      if (!missing?.length) return;
      const text = `--tools names ${missing.join(", ")}, which this run does not have. Check the spelling and the capitals.`;
      session.emit({ type: "notice", level: "warning", text });
    },
    beforePrompt(_prompt, session) {
      refreshSettings(session);
      if (session.transcript.state("entrypoint") !== "terminal") keep(session, "entrypoint", options.entrypoint);
      keep(session, "model", session.model.id);
      keep(session, "provider", session.model.provider);
    },
    afterTools: (_outcomes, session) => refreshSettings(session),
    turnEnded(_result, session) {
      // After /clear the totals are already the next conversation's, and empty.
      if (Object.keys(spending.byModel).length > 0) keep(session, "usage", spending.byModel);
    },
  };
}
