import { call } from "../../../test/support/index.ts";
import { times } from "../steps.ts";
import type { Workload } from "./table.ts";

/** As version managers do, the profile defines many functions and starts a program now and then. */
export const profile: Workload = {
  size: 2000,
  label: (size) => `20 commands, with ${size} functions in the profile`,
  prepare(world, size) {
    const body = times(10, (line) => `  local part${line}="\${1:-none}"`).join("\n");
    const functions = times(size, (index) => `helper${index}() {\n${body}\n  echo "helped ${index}"\n}\n`);
    const programs = times(size / 20, (index) => `export TOOL${index}="$(uname)"\n`);
    world.write({ "~/.bashrc": [...functions, ...programs].join("") });
    const steps = times(20, (index) => ({
      reply: call("Bash", { command: index % 2 ? `helper${index}` : `echo helped ${index}` }),
      expect: `helped ${index}`,
    }));
    return { job: () => ({ steps }) };
  },
};
