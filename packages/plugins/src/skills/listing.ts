import { defuseTags, oneLine } from "@rein/core";
import type { Limits } from "@rein/settings";
import type { Skill } from "../types.ts";

const HEADING = "Skills for the Skill tool:";
const SHORTEST_USEFUL_DESCRIPTION = 80;

/**
 * The skills for the model, within the budget. Long descriptions shrink first, then the later skills lose theirs, and
 * last their names. Plugins' skills come last, so the user's and the project's own are described longest.
 */
export function describeSkills(skills: readonly Skill[], limits: Limits): string {
  let left = limits.skillListingMaxChars - HEADING.length;
  const names = skills.reduce((sum, { name }) => sum + name.length + 3, 0);
  // Even when the names alone would overflow, the first skills deserve their descriptions.
  let spare = Math.max(left - names, left / 4);
  const lengths = skills.map(({ description, nameOnly }) => (nameOnly ? 0 : description.length + 2));
  const share = Math.min(
    Math.max(fairShare(lengths, spare), SHORTEST_USEFUL_DESCRIPTION) - 2,
    limits.skillDescriptionMaxChars,
  );
  const lines = [HEADING];
  for (const { name, description, nameOnly } of skills) {
    const fits = !nameOnly && description && Math.min(share, description.length) + 2 <= spare;
    const detail = fits ? `: ${oneLine(description, share)}` : "";
    spare -= detail.length;
    left -= name.length + detail.length + 3;
    if (left < 0) break;
    lines.push(`- ${name}${detail}`);
  }
  const unlisted = skills.length - (lines.length - 1);
  if (unlisted > 0)
    lines.push(`${unlisted} more are not listed. To search them, give the tool a keyword as the skill.`);
  return defuseTags(lines.join("\n"));
}

/** The greatest length to which the longest can be cut so that all fit. */
function fairShare(lengths: number[], budget: number): number {
  let left = budget;
  for (const [index, length] of lengths.sort((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}

/** The skills whose name or description holds most of the query's words. */
export function searchSkills(skills: readonly Skill[], query: string, count: number): Skill[] {
  const words = query.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  const hits = (text: string): number => words.filter((word) => text.toLowerCase().includes(word)).length;
  return skills
    .map((skill) => ({ skill, score: hits(skill.name) * 2 + hits(skill.description) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ skill }) => skill);
}
