import type { World } from "../../test/support/index.ts";
import { times } from "./steps.ts";

const PARTS = { skills: 6, commands: 2, agents: 3 };
const DESCRIPTION = "Use it when the work calls for that task. ".repeat(6);
const BODY = "One line of the instructions, about as long as lines usually are in such a file.\n".repeat(100);

/** Installs plugins as Claude Code leaves them, and gives the name of the last one's first skill. */
export function installPlugins(world: World, count: number): string {
  const names = times(count, (index) => `kit${index}`);
  const folderOf = (name: string): string => world.path(`~/.claude/plugins/cache/shop/${name}/1.0.0`);
  for (const plugin of names) {
    world.write({ [`${folderOf(plugin)}/.claude-plugin/plugin.json`]: { name: plugin, version: "1.0.0" } });
    for (const [kind, parts] of Object.entries(PARTS)) {
      for (const name of times(parts, (index) => `${kind}${index}`)) {
        const path = `${folderOf(plugin)}/${kind}/${name}${kind === "skills" ? "/SKILL" : ""}.md`;
        world.write({ [path]: `---\nname: ${name}\ndescription: ${DESCRIPTION}\n---\n${BODY}` });
      }
    }
  }
  const byId = (value: (name: string) => unknown): object =>
    Object.fromEntries(names.map((name) => [`${name}@shop`, value(name)]));
  const plugins = byId((name) => [{ scope: "user", installPath: folderOf(name), version: "1.0.0" }]);
  world.write({ "~/.claude/plugins/installed_plugins.json": { version: 2, plugins } });
  world.settings("user", { enabledPlugins: byId(() => true), permissions: { allow: ["Skill"] } });
  return `${names.at(-1)}:skills0`;
}
