import { expect, test } from "vitest";
import { describeSkills } from "./listing.ts";

const limits = { skillListingMaxChars: 8000, skillDescriptionMaxChars: 1536 };
const skills = (count, length) =>
  Array.from({ length: count }, (_, i) => ({ name: `kit:skill-${i}`, description: "d".repeat(length) }));

test.for([1, 10, 100, 400, 2000])("%i skills stay within the budget, and the first is described", (count) => {
  const listing = describeSkills(skills(count, 5732), limits);
  const listed = listing.match(/^- /gm).length;
  expect(listing.length).toBeLessThan(8100);
  expect(listing).toMatch(/skill-0: d{70,1535}…/);
  expect(listed + Number(/(\d+) more/.exec(listing)?.[1] ?? 0)).toBe(count);
  if (count <= 100) expect(listed).toBe(count);
});
