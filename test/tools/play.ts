import { call, calls, say } from "../support/index.ts";

export const BYPASS = ["--dangerously-skip-permissions"];

export const read = (file_path, more = {}) => call("Read", { file_path, ...more });
export const write = (file_path, content) => call("Write", { file_path, content });
export const edit = (file_path, old_string, new_string, more = {}) =>
  call("Edit", { file_path, old_string, new_string, ...more });

/** Runs `action` between two rounds, as another program would. */
export const meanwhile = (action, reply) => () => {
  action();
  return reply;
};

/** Plays each step as one round, an array as one reply, and gives every tool result that the model ended up with. */
export async function play(world, steps, { prompt = "go", args = [], permissions = BYPASS, ...options } = {}) {
  const script = [...steps.map((step) => (Array.isArray(step) ? calls(...step) : step)), say("done")];
  const run = await world.ask(prompt, script, { args: [...permissions, ...args], ...options });
  if (run.code !== 0) throw new Error(`rein failed: ${run.stdout}${run.stderr}`);
  const results = run.model.results();
  return {
    ...run,
    results,
    texts: results.map((result) => result.text),
    failed: results.map((result) => result.isError),
  };
}
