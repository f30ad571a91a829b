import { readFileSync, statSync } from "node:fs";
import { call, expect, type RecordedRequest, resultsOf, say, test, textOf, until } from "../support/fixture.ts";
import { BYPASS, bash, play, processesOf } from "./drive.ts";

const background = (command: string, extra = {}) => bash(command, { run_in_background: true, ...extra });

function taskOf(request: RecordedRequest) {
  const [, id = "", file = ""] =
    /Started task (\w+)\. Its output goes to (\S+)/.exec(resultsOf(request)[0]?.text ?? "") ?? [];
  return { id, file };
}

/** Keeps the conversation going until the model has been told `text`. */
const waitingFor = (text: string, first: ReturnType<typeof bash>) => (request: RecordedRequest) => {
  if (request.index === 0) return first;
  return textOf(request).includes(text) ? say("told") : bash("sleep 0.05");
};

test("a task's file is readable while it runs, and TaskStop ends its tree", async ({ world }) => {
  const stop = async (request: RecordedRequest) => {
    const { id, file } = taskOf(request);
    await until(() => readFileSync(file, "utf8") === "ready");
    return call("TaskStop", { task_id: id });
  };
  const again = async (request: RecordedRequest) => {
    await until(() => !processesOf(world).includes("sleep 400"));
    return call("TaskStop", { shell_id: taskOf(request).id });
  };
  const { texts } = await play(world, [
    background("printf ready; sleep 400 & sleep 400"),
    stop,
    again,
    call("TaskStop", { task_id: "x" }),
  ]);
  expect(texts[1]).toContain("Stopped task");
  expect(texts[2]).toContain("had already ended");
  expect(texts[3]).toContain('There is no task "x"');
});

test.for([
  ["echo built; exit 2", {}, "Exit code 2\nbuilt"],
  ["sleep 400", { timeout: 100 }, "Timed out after 100 ms"],
] as const)("the model is told how `%s` ended", async ([command, extra, told], { world }) => {
  const { stdout } = await world.ask("go", waitingFor(told, background(command, extra)), { args: BYPASS });
  expect(stdout).toContain("told");
});

test("backgroundReportChars is how much of the last output the model is told", async ({ world }) => {
  world.settings("user", { limits: { backgroundReportChars: 6 } });
  const { model } = await world.ask("go", waitingFor("Exit code 0", background("seq 100")), { args: BYPASS });
  expect(textOf(model.lastRequest)).toContain("Exit code 0\n9\n100\n");
});

test("R2: a task's stored output is capped, and the user is told", async ({ world }) => {
  world.settings("user", { limits: { bashSavedOutputMaxBytes: 500_000, bashOutputKillBytes: 20_000_000 } });
  const { stderr, model } = await world.ask("go", waitingFor("Printed over", background("yes")), { args: BYPASS });
  expect(statSync(taskOf(model.requests[1] as RecordedRequest).file).size).toBe(500_000);
  expect(stderr).toContain("holds only the first 500000 bytes");
});

test("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS runs the command in the foreground", async ({ world }) => {
  const { texts } = await play(world, [background("echo now")], { env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1" } });
  expect(texts).toEqual(["now"]);
});

test.for(["SIGINT", "SIGTERM", "SIGKILL"] as const)("no process is left after %s", async (signal, { world }) => {
  await world.serve([
    background("sleep 401"),
    bash("timeout 500 sleep 402 >/dev/null 2>&1 &"),
    bash("sleep 403 & sleep 404"),
  ]);
  const running = world.spawn(["-p", "go", ...BYPASS]);
  void running.end();
  await until(() => [401, 402, 403, 404].every((seconds) => processesOf(world).includes(`sleep ${seconds}`)));
  await running.kill(signal);
  await expect.poll(() => processesOf(world)).toEqual([]);
});

test("output shows on the screen as it comes, and Esc ends the command but not the session", async ({ world }) => {
  const model = await world.serve([bash("echo step$((40 + 2)); sleep 400 & sleep 400"), say("still here")]);
  const terminal = world.terminal(["go", "--allowedTools", "Bash"]);
  await terminal.waitFor("step42");
  terminal.press("Escape");
  await until(() => !processesOf(world).includes("sleep 400"));
  await terminal.waitFor("Interrupted");
  terminal.submit("again");
  await terminal.waitFor("still here");
  expect(resultsOf(model.lastRequest)[0]?.text).toMatch(/^Interrupted.*\nstep42/);
});
