import type { Session } from "@rein/core";

/** The transcript's list of invoked skills, latest first. Each one's text is under this key and its name. */
export const INVOKED_SKILLS = "skills";
/** About 15% of the room, so that a small window is not full again at once. */
const CHARS_PER_TOKEN_OF_ROOM = 0.6;

/** Brings back the instructions that a summary replaced, the latest first, as far as the budget goes. */
export function reattachSkills(session: Session, budget: number): void {
  let left = Math.min(budget, session.context.usage().compactAt * CHARS_PER_TOKEN_OF_ROOM);
  for (const name of (session.transcript.state(INVOKED_SKILLS) as string[] | undefined) ?? []) {
    const body = String(session.transcript.state(`${INVOKED_SKILLS}:${name}`) ?? "");
    const fits = body.length <= left;
    if (fits) left -= body.length;
    const advice = fits
      ? `Do not start it over; these were its instructions:\n\n${body}`
      : "Invoke it again if you still need its instructions.";
    session.remind({ kind: "skill", role: "user", text: `The skill ${name} was invoked earlier. ${advice}` });
  }
}
