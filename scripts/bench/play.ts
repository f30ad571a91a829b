import {
  type ModelOptions,
  type RecordedRequest,
  type Reply,
  type Responder,
  resultsOf,
  say,
  World,
} from "../../test/support/index.ts";
import type { Contender } from "./contenders.ts";
import { median } from "./figures.ts";
import { ANSWER, type FrontEnd, print, type Usage } from "./front-ends.ts";

/** One reply with calls, and the text that each of their results must hold. */
export interface Step {
  reply: Reply;
  expect: string;
}

export interface Job {
  steps?: Step[];
  /** The last reply. Its text must end in ANSWER. */
  answer?: Reply;
  /** Sees each request first, and answers those that are not rounds, such as a subagent's. */
  aside?(request: RecordedRequest): Reply | undefined;
  /** Text that the first request must hold. */
  sent?: string;
  /** The id of a conversation to go on with. */
  resume?: string;
  server?: ModelOptions;
}

export interface Played extends Usage {
  /** The median time from the end of a reply to the next request. */
  roundMs: number;
  requests: RecordedRequest[];
}

/** A repository in which the contender has run once, so that its caches are filled. */
export async function warmWorld(contender: Contender): Promise<World> {
  const world = await World.create();
  try {
    world.initGit();
    await play(contender, world, {});
  } catch (error) {
    await world.destroy();
    throw error;
  }
  return world;
}

/** Runs a job from a new process to its answer. Throws unless every step gave the right result. */
export async function play(contender: Contender, world: World, job: Job, frontEnd: FrontEnd = print): Promise<Played> {
  const { steps = [], answer = say(ANSWER) } = job;
  const rounds: RecordedRequest[] = [];
  const answered = Promise.withResolvers<void>();
  const script: Responder = (request) => {
    const aside = job.aside?.(request) ?? (request.body.tools?.length ? undefined : say("A title"));
    if (aside) return aside;
    const previous = steps[rounds.length - 1];
    if (previous) checkResults(request, previous, job.server?.window !== undefined);
    else if (job.sent && !request.raw.includes(job.sent)) throw new Error(`The request lacks "${job.sent}"`);
    const next = steps[rounds.push(request) - 1];
    if (!next) answered.resolve();
    return next?.reply ?? answer;
  };
  using model = await world.serve(script, { retain: false, wire: contender.wire, ...job.server });
  contender.configure(world, model.url);
  const usage = await frontEnd({ contender, world, resume: job.resume, answered: answered.promise }).catch((error) => {
    throw new Error(model.faults[0] ?? error.message);
  });
  if (rounds.length <= steps.length) throw new Error(`Stopped after ${rounds.length} of ${steps.length} steps`);
  const gaps = rounds.slice(1).map((request, index) => request.receivedAt - (rounds[index]?.answeredAt ?? 0));
  return { ...usage, roundMs: median(gaps), requests: model.requests };
}

function checkResults(request: RecordedRequest, { reply, expect }: Step, mayCompact: boolean): void {
  const count = reply.calls?.length ?? 0;
  const results = resultsOf(request).slice(-count);
  const wrong = results.find(({ text }) => !text.includes(expect));
  if (wrong) throw new Error(`Expected "${expect}" in: ${wrong.text.slice(0, 300)}`);
  // A summary may stand in for the results.
  if (mayCompact && results.length === 0) return;
  if (results.length < count) throw new Error(`Got ${results.length} of ${count} results`);
}
