import { say } from "../../../test/support/index.ts";
import { ANSWER } from "../front-ends.ts";
import { sourceText } from "../steps.ts";
import type { Workload } from "./table.ts";

const DELTA_SIZE = 4;
const SECTION = [
  "## A heading",
  "Some **bold** words, a little `code` and a sentence that goes on for a while. ".repeat(4),
  "- one point\n- another point",
  `\`\`\`ts\n${sourceText("reply", 5)}\`\`\`\n\n`,
].join("\n\n");

export const deltas: Workload = {
  size: 100_000,
  label: (size) => `A reply of ${size} deltas`,
  prepare(_world, size) {
    const text = SECTION.repeat(Math.round((size * DELTA_SIZE) / SECTION.length));
    return { job: () => ({ answer: say(text + ANSWER, { deltaSize: DELTA_SIZE }) }) };
  },
};
