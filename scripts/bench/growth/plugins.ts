import { call } from "../../../test/support/index.ts";
import { times } from "../steps.ts";
import type { Workload } from "./table.ts";

/** Installed as Claude Code leaves them, each with a skill, a command, an agent and a hook for edits. */
export const plugins: Workload = {
  size: 100,
  label: (size) => `Use a skill, with ${size} plugins`,
  prepare(world, size) {
    const names = times(size, (index) => `plugin${index}`);
    const folderOf = (name: string): string => world.path(`~/.claude/plugins/cache/market/${name}/1.0.0`);
    const page = (name: string): string =>
      `---\nname: ${name}\ndescription: Helps with a task.\n---\nDo ${name} well.\n`;
    for (const name of names) {
      const hooks = { PostToolUse: [{ matcher: "Edit", hooks: [{ type: "command", command: "true" }] }] };
      world.write({
        [`${folderOf(name)}/.claude-plugin/plugin.json`]: { name, version: "1.0.0" },
        [`${folderOf(name)}/skills/check/SKILL.md`]: page("check"),
        [`${folderOf(name)}/commands/run.md`]: page("run"),
        [`${folderOf(name)}/agents/review.md`]: page("review"),
        [`${folderOf(name)}/hooks/hooks.json`]: { hooks },
      });
    }
    const byId = (value: (name: string) => unknown): object =>
      Object.fromEntries(names.map((name) => [`${name}@market`, value(name)]));
    const installed = byId((name) => [{ scope: "user", installPath: folderOf(name), version: "1.0.0" }]);
    world.write({ "~/.claude/plugins/installed_plugins.json": { version: 2, plugins: installed } });
    world.settings("user", { enabledPlugins: byId(() => true), permissions: { allow: ["Skill"] } });
    return { job: () => ({ steps: [{ reply: call("Skill", { skill: `${names.at(-1)}:check` }), expect: "check" }] }) };
  },
};
