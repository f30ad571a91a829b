import { blocksOf, Random, type RecordedRequest, resultsOf, say, type World } from "../../../test/support/index.ts";
import type { Contender } from "../contenders.ts";
import { play, type Step } from "../play.ts";
import { readStep, times } from "../steps.ts";
import type { Figures, Race } from "./table.ts";

const THOUGHT = "Next I look at this part of the code. ".repeat(8);
const RECAP = "The work so far, its files and what is still to do. ";

/** 300 rounds of reads and test logs in a window of 200,000 tokens, with a billed prompt cache. */
export const long: Race = {
  targets: { "300 rounds, cost in 1,000 tokens": 0.67, "300 rounds, results in view": "at least 10" },
  repeats: () => 1,
  async run(contender, world): Promise<Figures> {
    if (!contender.read) return {};
    const steps = mixedSteps(contender, world);
    const stepsById = new Map(steps.map((step) => [step.reply.calls?.[0]?.id, step]));
    const inView: number[] = [];
    const { requests } = await play(contender, world, {
      steps,
      server: { window: 200_000 },
      aside(request) {
        if (inView.length > 0 && wantsSummary(request)) return say(`<summary>\n${RECAP.repeat(300)}\n</summary>`);
        const whole = resultsOf(request).filter(({ id, text }) => text.includes(stepsById.get(id)?.expect ?? id));
        inView.push(whole.length);
        return undefined;
      },
    });
    return {
      "300 rounds, cost in 1,000 tokens": sum(requests.map(costOf)) / 1e3,
      "300 rounds, results in view": sum(inView) / inView.length,
    };
  },
};

function mixedSteps(contender: Contender, world: World): Step[] {
  const random = new Random(1);
  return times(300, (index) => {
    const lines = 20 + Math.floor(random.next() ** 2 * 380);
    const log = `seq -f 'ok %g run${index} the case passes on this input' ${lines}`;
    const { reply, expect } =
      random.next() < 0.6
        ? readStep(contender, world, index, lines)
        : { reply: contender.shell(log), expect: `ok ${lines} run${index}` };
    return { reply: say(THOUGHT, { calls: reply.calls?.map((one) => ({ ...one, id: `toolu_${index}` })) }), expect };
  });
}

/** It has no tools, or its last words ask for one and are not themselves a summary. */
function wantsSummary({ body }: RecordedRequest): boolean {
  const last = blocksOf(body.messages.findLast(({ role }) => role === "user")?.content);
  const asked = last.map((block) => block.text ?? "").join("\n");
  return !body.tools?.length || (/summar/i.test(asked) && !asked.includes(RECAP));
}

/** In fresh input tokens, at the ratios of Anthropic's prices. */
function costOf({ usage }: RecordedRequest): number {
  if (!usage) return 0;
  const cached = 0.1 * usage.cache_read_input_tokens + 1.25 * usage.cache_creation_input_tokens;
  return usage.input_tokens + cached + 5 * usage.output_tokens;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
