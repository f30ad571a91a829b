import { call } from "../../../test/support/index.ts";
import { installPlugins } from "../install-plugins.ts";
import type { Workload } from "./table.ts";

export const plugins: Workload = {
  size: 100,
  label: (size) => `Use a skill, with ${size} plugins`,
  prepare(world, size) {
    const reply = call("Skill", { skill: installPlugins(world, size) });
    return { job: () => ({ steps: [{ reply, expect: "One line of the instructions" }] }) };
  },
};
