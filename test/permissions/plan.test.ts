import { call, expect, newTextOf, say, test, textOf, toolNamesOf } from "../support/fixture.ts";

const PLANNING = ["--permission-mode", "plan"];
const writePlan = (request) =>
  call("Write", { file_path: /\S+\/plan\.md/.exec(textOf(request))?.[0], content: "Step one: add the file." });

/** Answers questions about `matcher` with this decision. */
function answer(world, matcher: string, decision: object) {
  world.write({ "~/answer.json": { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } } });
  const command = `cat > ${world.path("~/asked.json")}; cat ${world.path("~/answer.json")}`;
  world.settings("user", { hooks: { PermissionRequest: [{ matcher, hooks: [{ type: "command", command }] }] } });
}

test("plan mode blocks edits until the plan is approved, then withdraws its instruction", async ({ world }) => {
  const updatedPermissions = [{ type: "setMode", mode: "acceptEdits", destination: "session" }];
  answer(world, "ExitPlanMode", { behavior: "allow", updatedPermissions });
  const write = call("Write", { file_path: world.path("a.txt"), content: "a" });
  const { model } = await world.ask("go", [
    call("EnterPlanMode"),
    write,
    writePlan,
    call("ExitPlanMode"),
    write,
    say("done"),
  ]);

  expect(model.results().map(({ isError }) => isError)).toEqual([false, true, false, false, false]);
  expect(world.readJson("~/asked.json").tool_input.plan).toBe("Step one: add the file.");
  expect(newTextOf(model.request(4))).toContain("Plan mode is off");
  expect(textOf(model.lastRequest).match(/Plan mode is on/g)).toHaveLength(1);
  expect(world.read("a.txt")).toBe("a");
});

test("with nobody to approve the plan, the run stays in plan mode", async ({ world }) => {
  const script = [call("ExitPlanMode"), call("Bash", { command: "touch z" }), say("done")];
  const { model } = await world.ask("go", script, { args: [...PLANNING, "--allowedTools", "Bash", "ExitPlanMode"] });
  expect(model.results().map(({ isError }) => isError)).toEqual([true, true]);
  expect(world.exists("z")).toBe(false);
});

test("the plan and the mode's instruction come back after a compaction", async ({ world }) => {
  await world.ask("go", [writePlan, say("planned")], { args: PLANNING });
  await world.ask("/compact", () => say("We made a plan."), { args: ["-c", ...PLANNING] });
  const { model } = await world.ask("next", [say("done")], { args: ["-c", ...PLANNING] });
  expect(textOf(model.lastRequest)).toContain("We made a plan.");
  expect(textOf(model.lastRequest)).toContain("Step one: add the file.");
  expect(textOf(model.lastRequest)).toContain("Plan mode is on");
});

test("AskUserQuestion gives the model the answers, and is offered only when someone can answer", async ({ world }) => {
  const plain = await world.ask("go", [say("done")]);
  expect(toolNamesOf(plain.model.lastRequest).filter((name) => /Plan|Question/.test(name))).toEqual([]);

  const options = ["bun", "node"].map((label) => ({ label, description: label }));
  const questions = [{ question: "Which runner?", header: "Runner", multiSelect: false, options }];
  answer(world, "AskUserQuestion", {
    behavior: "allow",
    updatedInput: { questions, answers: { "Which runner?": "bun" } },
  });
  const { model } = await world.ask("go", [call("AskUserQuestion", { questions }), say("done")]);
  expect(model.results()[0].text).toContain("Which runner? bun");
});
