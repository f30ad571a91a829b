import { expect, say, textOf } from "../support/fixture.ts";

export const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

export const markdown = (frontmatter, body = "Body.") => `---\n${frontmatter}\n---\n${body}\n`;
export const hook = (command) => [{ hooks: [{ type: "command", command }] }];
export const catalogue = (plugins, more = {}) => ({
  ".claude-plugin/marketplace.json": { name: "shop", owner: { name: "shop" }, plugins, ...more },
});

/** Runs `rein plugin ...`, which must succeed. */
export async function plugin(world, ...args) {
  const result = await world.run(["plugin", ...args]);
  expect([result.stderr, result.code], result.stdout).toEqual(["", 0]);
  return result;
}

/** Adds a marketplace in `../shop`, with one plugin `kit` unless other entries are given. */
export async function shop(world, files, entries = [{ name: "kit", source: "./kit" }], more = {}) {
  world.write(under("../shop", { ...catalogue(entries, more), ...files }));
  await plugin(world, "marketplace", "add", world.path("../shop"));
}

/** Commits files to a repository beside the project, which is made if need be. */
export function commit(world, name, files) {
  world.write(under(`../${name}`, files));
  const git = (...args) => world.git("-C", `../${name}`, ...args);
  git("init", "--quiet", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--quiet", "--message=Change");
  return { url: `file://${world.path(`../${name}`)}`, sha: git("rev-parse", "HEAD"), git };
}

/** All that the model is sent for a prompt. */
export async function sent(world, prompt, args = []) {
  const { model, code, stdout, stderr } = await world.ask(prompt, [say("ok")], { args });
  expect(code, stdout + stderr).toBe(0);
  return textOf(model.lastRequest);
}

/** The output of a command that needs no model. */
export async function shown(world, command, args = []) {
  const { stdout, stderr } = await world.run(["-p", command, ...args]);
  return stdout + stderr;
}
