import { expect, test } from "vitest";
import { quotePaths } from "./path-variables.ts";

const COMMANDS = [
  "printf %s ${CLAUDE_PLUGIN_ROOT}/x",
  'printf %s "${CLAUDE_PLUGIN_ROOT}/x"',
  "printf %s '${CLAUDE_PLUGIN_ROOT}/x'",
  "printf %s $CLAUDE_PLUGIN_ROOT/x",
  "printf %s ${CLAUDE_PLUGIN_ROOT:-.}/x",
  'printf %s "$(printf %s ${CLAUDE_PLUGIN_ROOT})/x"',
  `: "it's" \\" '\\'; (printf %s \${CLAUDE_PLUGIN_ROOT}/x)`,
];

test.for(["/plain", "/my home/*", `/it's "$(echo odd)"`])("the path %s arrives whole however it is quoted", (root) => {
  const env = { CLAUDE_PLUGIN_ROOT: root };
  const printed = COMMANDS.map(
    (command) => `${Bun.spawnSync(["/bin/sh", "-c", quotePaths(command, env)], { env }).stdout}`,
  );
  expect(printed).toEqual(COMMANDS.map(() => `${root}/x`));
});
