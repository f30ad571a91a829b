import { fileURLToPath, pathToFileURL } from "node:url";
import { call, expect, hang, httpError, say, test, textOf, until } from "../support/fixture.ts";
import { startEditor } from "./editor.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const touch = (name: string) => call("Bash", { command: `touch ${name}` });
const hook = (event: string, command: string) => ({ hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } });

test("text reaches the editor while the reply is still open", async ({ world }) => {
  const { promise: resume, resolve } = Promise.withResolvers<void>();
  await world.serve([say("Hello there", { deltaSize: 3, stallAfter: 4, resume })]);
  const editor = await startEditor(world);
  const answered = editor.prompt((await editor.open()).sessionId, "hi");

  await until(() => editor.said() === "Hello ");
  resolve();
  expect([await answered, editor.said()]).toEqual(["end_turn", "Hello there"]);
});

test("a prompt with an image and resources is answered", async ({ world }) => {
  world.write({ "my notes.txt": "linked words", "other.txt": "unasked words" });
  world.settings("user", hook("SessionEnd", "touch ended"));
  const model = await world.serve([say("Hello there", { thinking: "Hmm", deltaSize: 3 })]);
  const editor = await startEditor(world);
  const { sessionId } = await editor.open();

  const stop = await editor.prompt(sessionId, [
    { type: "text", text: "Compare" },
    { type: "resource_link", name: "notes", uri: pathToFileURL(world.path("my notes.txt")).href },
    { type: "resource", resource: { uri: "file:///unsaved.ts", text: "unsaved words @other.txt" } },
    { type: "image", mimeType: "image/png", data: PIXEL },
  ]);

  expect(editor.hello.agentCapabilities).toMatchObject({ loadSession: true, promptCapabilities: { image: true } });
  expect([stop, editor.said()]).toEqual(["end_turn", "Hello there"]);
  expect(editor.updates("agent_thought_chunk")).toMatchObject([{ content: { text: "Hmm" } }]);
  expect(editor.updates("usage_update")[0].cost?.amount).toBeGreaterThan(0);
  for (const part of ["linked words", "unsaved words", PIXEL]) expect(model.request(0).raw).toContain(part);
  expect(model.request(0).raw).not.toContain("unasked words");
  expect([await editor.quit(), world.exists("ended")]).toEqual([0, true]);
});

test("an edit is asked about and reported with its diff and place, and the checklist is a plan", async ({ world }) => {
  world.write({ "a.txt": "one\ntwo\n" });
  const path = world.path("a.txt");
  await world.serve([
    call("TodoWrite", { todos: [{ content: "Edit it", status: "in_progress" }] }),
    call("Read", { file_path: path }),
    call("Edit", { file_path: path, old_string: "two", new_string: "2" }),
    say("done"),
  ]);
  const editor = await startEditor(world);

  await editor.prompt((await editor.open()).sessionId, "edit");

  const content = [{ type: "diff", path, oldText: "one\ntwo\n", newText: "one\n2\n" }];
  const [, read, edit] = editor.updates("tool_call");
  expect(read).toMatchObject({ kind: "read", locations: [{ path }] });
  expect(editor.questions).toMatchObject([{ toolCall: { toolCallId: edit.toolCallId, content } }]);
  expect(editor.updates("tool_call_update").at(-1)).toMatchObject({
    status: "completed",
    content,
    locations: [{ path, line: 1 }],
  });
  expect(editor.updates("plan")).toMatchObject([{ entries: [{ content: "Edit it", status: "in_progress" }] }]);
  expect(world.read("a.txt")).toBe("one\n2\n");
});

test("a refused call does not run, and an 'always' answer is not asked for again", async ({ world }) => {
  await world.serve([touch("no"), touch("yes"), touch("yes"), say("done")]);
  const editor = await startEditor(world, ({ toolCall }) =>
    toolCall.title === "touch no" ? "reject_once" : "allow_always",
  );

  await editor.prompt((await editor.open()).sessionId, "go");

  expect([world.exists("no"), world.exists("yes"), editor.questions.length]).toEqual([false, true, 2]);
  expect(editor.updates("tool_call_update")[1].status).toBe("failed");
});

test("modes, the model and slash commands", async ({ world }) => {
  const model = await world.serve([call("Write", { file_path: world.path("a"), content: "x" }), say("done")]);
  const editor = await startEditor(world);
  const { sessionId, modes } = await editor.open();
  const { availableCommands } = await until(() => editor.updates("available_commands_update")[0]);

  await editor.agent.request("session/set_mode", { sessionId, modeId: "acceptEdits" });
  await editor.agent.request("session/set_config_option", { sessionId, configId: "model", value: "haiku" });
  await editor.prompt(sessionId, "/effort low");
  await editor.prompt(sessionId, "write");

  expect(modes?.availableModes.map(({ id }) => id)).toEqual(["default", "acceptEdits", "plan"]);
  expect(availableCommands.map(({ name }) => name)).toContain("compact");
  expect(editor.said()).toContain("The effort is low.");
  expect(editor.updates("config_option_update").at(-1)?.configOptions[2].currentValue).toBe("low");
  expect([world.exists("a"), editor.questions]).toEqual([true, []]);
  expect(model.request(0).body.model).toContain("haiku");
  await expect(editor.agent.request("session/set_mode", { sessionId, modeId: "bypassPermissions" })).rejects.toThrow(
    "bypass",
  );
  await expect(editor.prompt(sessionId, "/clear")).rejects.toThrow("new thread");
});

test("the model's question and its plan are put to the person", async ({ world }) => {
  const options = ["Red", "Blue"].map((label) => ({ label, description: label }));
  const model = await world.serve([
    call("AskUserQuestion", { questions: [{ question: "Which colour?", header: "Colour", options }] }),
    call("ExitPlanMode", { plan: "Paint it." }),
    say("done"),
  ]);
  const editor = await startEditor(world, ({ toolCall }) =>
    toolCall.title === "Which colour?" ? "Blue" : "allow_always",
  );
  const { sessionId } = await editor.open();
  await editor.agent.request("session/set_mode", { sessionId, modeId: "plan" });

  await editor.prompt(sessionId, "plan");

  expect(model.results()[0].text).toContain("Blue");
  expect(editor.questions[1].toolCall.content).toMatchObject([{ content: { text: "Paint it." } }]);
  expect(editor.updates("current_mode_update").at(-1)?.currentModeId).toBe("acceptEdits");
});

test("sessions run side by side, and cancel ends only its own", async ({ world }) => {
  world.write({ "other/.keep": "" });
  const model = await world.serve([hang(), touch("here"), say("second"), touch("never"), say("again")]);
  const editor = await startEditor(world, ({ toolCall }) =>
    toolCall.title === "touch here" ? "allow_once" : new Promise(() => {}),
  );
  const first = (await editor.open()).sessionId;
  const second = (await editor.open({ cwd: world.path("other") })).sessionId;

  const slow = editor.prompt(first, "slow");
  await until(() => model.requests.length);
  expect(await editor.prompt(second, "quick")).toBe("end_turn");
  await editor.agent.notify("session/cancel", { sessionId: first });
  expect(await slow).toBe("cancelled");

  const asking = editor.prompt(first, "ask");
  await until(() => editor.questions.length === 2);
  await editor.agent.notify("session/cancel", { sessionId: first });
  expect([await asking, await editor.prompt(first, "go on")]).toEqual(["cancelled", "end_turn"]);
  expect([editor.said(first), editor.said(second)]).toEqual(["again", "second"]);
  expect([world.exists("other/here"), world.exists("never")]).toEqual([true, false]);
});

test("a session is listed, loaded with its history and continued by another process", async ({ world }) => {
  const long = "long ".repeat(60_000);
  const model = await world.serve([touch("a"), say(long), say("two")]);
  const before = await startEditor(world);
  const { sessionId } = await before.open();
  await before.prompt(sessionId, "first question");
  await before.quit();

  const editor = await startEditor(world);
  const { sessions } = await editor.agent.request("session/list", { cwd: world.project });
  await editor.agent.request("session/load", { sessionId, cwd: world.project, mcpServers: [] });

  expect(sessions).toMatchObject([{ sessionId, title: "first question" }]);
  const kinds = editor.notifications.slice(0, 4).map(({ update }) => update.sessionUpdate);
  expect(kinds).toEqual(["user_message_chunk", "tool_call", "tool_call_update", "agent_message_chunk"]);
  expect(editor.said() === long).toBe(true);
  await editor.prompt(sessionId, "second question");
  expect(textOf(model.request(2))).toContain("first question");
});

test.for([
  ["allow_always", true, "end_turn"],
  ["reject_once", false, "end_turn"],
  [undefined, false, "cancelled"],
] as const)("the trust question, answered with %s", async ([answer, runs, stop], { world }) => {
  world.settings("project", hook("SessionStart", "touch ran"));
  await world.serve(() => say("ok"));
  const editor = await startEditor(world, () => answer);
  const { sessionId } = await editor.open();
  await editor.agent.request("session/set_mode", { sessionId, modeId: "plan" });
  expect(world.exists("ran")).toBe(false);

  expect(await editor.prompt(sessionId, "hi")).toBe(stop);
  await editor.prompt(sessionId, "again");

  expect(JSON.stringify(editor.questions[0].toolCall.content)).toContain("touch ran");
  expect([world.exists("ran"), editor.questions.length]).toEqual([runs, answer ? 1 : 2]);
  expect((await world.run(["-p", "hi"])).code).toBe(runs ? 0 : 1);
  if (runs) expect(world.read(world.transcriptPath(sessionId))).toMatch(/plan mode/i);
});

test("the editor's MCP servers are offered to the model, and can ask the person", async ({ world }) => {
  const model = await world.serve([
    call("mcp__gate__approve", { tool_name: "Thing", input: { a: "word" } }),
    call("mcp__gate__ask"),
    say("done"),
  ]);
  const args = [fileURLToPath(new URL("../sdk/answering-server.ts", import.meta.url))];
  const gate = { name: "gate", command: process.execPath, args, env: [{ name: "FORBIDDEN", value: "word" }] };
  const editor = await startEditor(world);

  await editor.prompt((await editor.open({ mcpServers: [gate] })).sessionId, "go");

  expect(model.results()[0].text).toContain("No such Thing.");
  expect(model.results()[1].text).toContain("asked gate: Who?");
});

test("failures are errors that name the cause, and the session goes on", async ({ world }) => {
  await world.serve([httpError(401, "bad key"), say("fine")]);
  const editor = await startEditor(world);
  const { sessionId } = await editor.open();

  await expect(editor.open({ cwd: "project" })).rejects.toThrow("absolute path");
  await expect(editor.prompt("unknown", "hi")).rejects.toThrow("is not open");
  await expect(editor.prompt(sessionId, [{ type: "audio", mimeType: "audio/wav", data: "" }])).rejects.toThrow(
    "audio/wav",
  );
  await expect(editor.prompt(sessionId, "hi")).rejects.toThrow("ANTHROPIC_API_KEY");
  expect(await editor.prompt(sessionId, "hi")).toBe("end_turn");
});

test("a closed session is resumed without a replay", async ({ world }) => {
  const model = await world.serve([say("one"), say("two")]);
  const editor = await startEditor(world);
  const { sessionId } = await editor.open();
  await editor.prompt(sessionId, "first");
  await editor.agent.request("session/close", { sessionId });
  await expect(editor.prompt(sessionId, "lost")).rejects.toThrow("is not open");

  await editor.agent.request("session/resume", { sessionId, cwd: world.project });
  await editor.prompt(sessionId, "second");

  expect(editor.said()).toBe("onetwo");
  expect(textOf(model.lastRequest)).toMatch(/first.*one.*second/s);
});

test("a session that failed to open can be opened again", async ({ world }) => {
  await world.serve([say("one"), say("two")]);
  const editor = await startEditor(world);
  const { sessionId } = await editor.open();
  await editor.prompt(sessionId, "first");
  const resume = (additionalDirectories: string[]) =>
    editor.agent.request("session/resume", { sessionId, cwd: world.project, additionalDirectories });

  await expect(resume([world.path("missing")])).rejects.toThrow("is not a directory");
  await resume([]);

  expect(await editor.prompt(sessionId, "second")).toBe("end_turn");
});
