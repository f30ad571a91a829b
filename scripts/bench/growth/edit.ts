import { call } from "../../../test/support/index.ts";
import { sourceText } from "../steps.ts";
import type { Workload } from "./table.ts";

export const edit: Workload = {
  size: 5,
  label: (size) => `Edit a file of ${size} MB, and read the change`,
  prepare(world, size) {
    const file_path = world.path("big.ts");
    const lines = size * 8500;
    const text = `${sourceText("above", lines)}const answer = 41;\n${sourceText("below", lines)}`;
    const steps = [
      { reply: call("Edit", { file_path, old_string: "answer = 41", new_string: "answer = 42" }), expect: "big.ts" },
      { reply: call("Read", { file_path, offset: lines, limit: 3 }), expect: "answer = 42" },
    ];
    return {
      job() {
        world.write({ [file_path]: text });
        return { steps };
      },
    };
  },
};
