import { expect, test } from "vitest";
import { importProblems } from "./rules.ts";

const declared = ["zod", "@rein/core", "@rein/hooks", "@rein/agent", "@modelcontextprotocol/sdk"];
const check = (text) => importProblems({ path: "packages/tools/src/read.ts", text, declared });

test.each([
  'import { a } from "@rein/core";',
  'import * as z from "zod/mini";',
  'import { a } from "./a.ts"; import "node:fs"; import "bun:ffi";',
  'import { version } from "../../../package.json";',
  'const example = `import a from "left-pad"`;',
])("allows %s", (text) => {
  expect(check(text)).toEqual([]);
});

test.each([
  ['import { a } from "@rein/hooks/run";', "one way"],
  ['import type { A } from "@rein/agent/agent";', "one way"],
  ['import {\n  type A,\n} from "@rein/agent/agent";', "one way"],
  ['export type { A } from "@rein/agent/agent";', "one way"],
  ['await import("@rein/agent/agent");', "one way"],
  ['import { a } from "../../hooks/src/run.ts";', "inside its package"],
  ['import a from "left-pad";', "does not declare left-pad"],
  ['import { a } from "@modelcontextprotocol/sdk/client";', "only packages/mcp"],
])("refuses %s", (text, reason) => {
  expect(check(text)).toEqual([expect.stringContaining(reason)]);
});
