import { expect, test } from "vitest";
import { expandBody } from "./expand.ts";

const runShell = async (command) =>
  Bun.spawnSync(["bash", "-c", command], { env: { PATH: "/usr/bin:/bin" } }).stdout.toString();
const expand = (body, args) =>
  expandBody(body, { args, names: ["city", "day"], variables: { CLAUDE_SKILL_DIR: "/a b" }, runShell });

test.for([
  ["$0|$1|$ARGUMENTS[1]", `"New York" 'a b'`, "New York|a b|a b"],
  ["$city/$day/$other", "Oslo", "Oslo//$other"],
  ["costs $5, or \\$0", "x", "costs $5, or $0\n\nARGUMENTS: x"],
  ["$ARGUMENTS", "$0 ${CLAUDE_SKILL_DIR} $&", "$0 ${CLAUDE_SKILL_DIR} $&"],
  ["$0|$1|$2", `it's Ann's --to="a b"`, "it's|Ann's|--to=a b"],
  ["${CLAUDE_SKILL_DIR} ${HOME} ${constructor}", "", "/a b ${HOME} ${constructor}"],
  ["!`printf '[%s]' ${CLAUDE_SKILL_DIR}/x $ARGUMENTS`", 'a "b c"', "[/a b/x][a][b c]"],
])("%j with %j", async ([body, args, expected]) => {
  expect(await expand(body, args)).toBe(expected);
});

test("any argument reaches a command as the same text, however it is quoted there", async () => {
  const templates = [
    'printf %s "$ARGUMENTS"',
    "printf %s '$ARGUMENTS'",
    'printf %s "$(printf %s "$ARGUMENTS")"',
    `: "it's" '"' \\' \${HOME} # don't\nprintf %s "$ARGUMENTS"`,
    `: '$ARGUMENTS' $ARGUMENTS "$0" $0; printf %s "$ARGUMENTS"`,
  ];
  const pieces = ["'", '"', "`echo x`", "$(echo x)", "$HOME", "\\", ";echo x", " ", "\n", "#", "é", "*", ")", "!"];
  let seed = 1;
  const pick = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return pieces[seed % pieces.length];
  };
  for (let round = 0; round < 150; round++) {
    const args = `<${Array.from({ length: 5 }, pick).join("")}>`;
    expect(await expand(`\`\`\`!\n${templates[round % templates.length]}\n\`\`\``, args)).toBe(args);
  }
});

test.for(["cat <<EOF\n$0\nEOF", "echo `echo $0`", "true # $0", "echo $(($0))", "echo ${X:-$0}", 'echo "$$0"'])(
  "punctuation is refused where quotes would not hold it: %j",
  async (command) => {
    await expect(expand(`~~~!\n${command}\n~~~`, "(date)")).rejects.toThrow("cannot be put safely");
  },
);
