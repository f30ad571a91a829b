import type { Session } from "@rein/core";

/** The transcript's list of invoked skills, latest first. Each one's text is under this key and its name. */
export const INVOKED_SKILLS = "skills";

/** Brings back the instructions that a summary replaced, the latest first, as far as the budget goes. */
export function reattachSkills(session: Session, budget: number): void {
  let left = budget;
  for (const name of (session.transcript.state(INVOKED_SKILLS) as string[] | undefined) ?? []) {
    const body = String(session.transcript.state(`${INVOKED_SKILLS}:${name}`) ?? "");
    if (body.length > left) continue;
    left -= body.length;
    const text = `The skill ${name} was invoked earlier. Do not start it over; these were its instructions:\n\n${body}`;
    session.remind({ kind: "skill", role: "user", text });
  }
}
