import { test as base, expect } from "vitest";
import { lacks } from "./programs.ts";
import { World } from "./world.ts";

export { describe, expect } from "vitest";
export * from "./index.ts";

/** Gives each test its own world, and fails the test if a model server refused a request unexpectedly. */
export const test = base.extend<{ world: World }>({
  world: async ({ skip }, use) => {
    const world = await World.create();
    if (lacks("tmux")) world.terminal = () => skip("tmux is not installed");
    if (lacks("git")) world.git = () => skip("git is not installed");
    await use(world);
    await world.destroy();
    const faults = world.models.flatMap((model) => model.unexpectedFaults);
    expect(faults, `The scripted model recorded faults:\n${faults.join("\n")}\n`).toEqual([]);
  },
});
