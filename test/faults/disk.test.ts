import { call, describe, expect, lacks, say, test, until } from "../support/fixture.ts";
import { occurrences, open, settled } from "../terminal/support.ts";
import { ALLOW, expectOneMessage, fill, onSmallDisk } from "./support.ts";

describe.skipIf(lacks("tmpfs"))("a full disk", () => {
  test("under rein's state stops the run before any request, with one message", async ({ world }) => {
    const state = world.path("~/.rein");
    const run = await world.ask("hello", [], onSmallDisk(state, { first: fill(state) }));

    expectOneMessage(run, /Cannot write the transcript .*no space left.*free disk space/);
  });

  test("in the middle of a turn ends it with one message, and the conversation can go on", async ({ world }) => {
    const state = world.path("~/.rein");
    const script = [call("Bash", { command: `${fill(state)}; seq 3000` })];
    const last = `rm ${state}/filler; cp -a ${state} ${world.path("~/saved")}`;
    const run = await world.ask("first task", script, { args: ALLOW, ...onSmallDisk(state, { last }) });
    expectOneMessage(run, /Cannot write the transcript .*no space left/);

    const env = { REIN_HOME: world.path("~/saved") };
    const next = await world.ask("second task", [say("done")], { args: ["--continue"], env });
    expect([next.stdout, next.code]).toEqual(["done\n", 0]);
    expect(next.model.lastRequest.raw).toMatch(/first task.*seq 3000.*second task/);
  });

  test("on the screen gives one message, and the next prompt works once there is space", async ({ world }) => {
    const state = world.path("~/.rein");
    const first = `${fill(state)}; (until [ -e free ]; do sleep 0.05; done; rm ${state}/filler; touch freed) & :`;
    const { terminal } = await open(world, [say("Back again.")], onSmallDisk(state, { first }));
    terminal.submit("hello");
    expect(occurrences(await settled(terminal, "Cannot write the transcript"), "ENOSPC")).toBe(1);

    world.write({ free: "" });
    await until(() => world.exists("freed"));
    terminal.submit("hello again");
    await terminal.waitFor("Back again.");
  });

  test.for([
    ["a file", ":"],
    ["a file with two names", "ln notes.txt link.txt"],
  ])("under %s leaves it as it was, and tells the model", async ([, link], { world }) => {
    const file_path = world.path("notes.txt");
    const script = [call("Read", { file_path }), call("Write", { file_path, content: "x".repeat(20_000) }), say("no")];
    const disk = onSmallDisk(world.project, {
      first: `echo old >notes.txt; ${link}; ${fill(".")}`,
      last: "rm -f filler link.txt; ls -A; cat notes.txt",
    });
    const { model, stdout } = await world.ask("go", script, { args: ALLOW, ...disk });

    expect(model.results()[1].text).toMatch(/no space left.*not changed/);
    expect(stdout).toBe("no\nnotes.txt\nold\n");
  });

  test("under the temporary folder does not stop commands", async ({ world }) => {
    const script = [call("Bash", { command: "echo works" }), say("done")];
    const disk = onSmallDisk(world.tmp, { first: fill(world.tmp) });
    const { model, code } = await world.ask("go", script, { args: ALLOW, ...disk });

    expect([model.results()[0].text.trim(), code]).toEqual(["works", 0]);
  });
});

test("output that cannot be written gives one message", async ({ world }) => {
  const run = await world.ask("hello", [say("hi")], { wrap: ["sh", "-c", '"$@" >/dev/full', "-"] });

  expectOneMessage(run, /Cannot write the output.*no space left/);
});
