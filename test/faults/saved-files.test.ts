// Configuration as editors and other systems save it.
import { call, describe, expect, say, test } from "../support/fixture.ts";

const FORMS: Record<string, (text: string) => string> = {
  "a byte order mark": (text) => `\uFEFF${text}`,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "bare CR": (text) => text.replaceAll("\n", "\r"),
  "trailing spaces": (text) => text.replaceAll("\n", "  \n"),
  "blank lines at both ends": (text) => `\n${text}\n\n`,
};

const json = (value: object) => JSON.stringify(value, null, 2);
const FILES = {
  ".claude/settings.json": json({ env: { SHADE: "mark-settings" }, permissions: { allow: ["Bash"] } }),
  "CLAUDE.md": "# Rules\nmark-rule, and see @more.md\n```\n@quoted.md\n```\n<!-- mark-comment -->\n",
  ".claude/skills/dive/SKILL.md": "---\nname: dive\ndescription: mark-skill\n---\nmark-body\n",
  "kit/.claude-plugin/plugin.json": json({ name: "kit", agents: ["./helper.md"] }),
  "kit/helper.md": "---\nname: helper\ndescription: mark-agent\n---\nHelp.\n",
};
const args = ["--trust", "--plugin-dir", "kit"];

test.for(Object.keys(FORMS))("files with %s mean what clean ones do", async (form, { world }) => {
  world.write({ "more.md": "mark-import", "quoted.md": "mark-quoted" });
  for (const [path, text] of Object.entries(FILES)) world.write({ [path]: FORMS[form](text) });
  const { model, stderr } = await world.ask("hi", [call("Bash", { command: "echo $SHADE" }), say("done")], { args });

  const marks = new Set(model.lastRequest.raw.match(/(?<=mark-)\w+/g));
  expect([[...marks].toSorted(), stderr]).toEqual([["agent", "import", "rule", "settings", "skill"], ""]);
});

describe("UTF-16 is named as the cause", () => {
  test.for([...Object.keys(FILES), ".mcp.json"])("in %s", async (path, { world }) => {
    world.write({ ...FILES, [path]: Buffer.from(`\uFEFF${FILES[path] ?? "{}"}`, "utf16le") });
    const { stderr } = await world.ask("hi", [say("done")], { args });

    expect(stderr).toMatch(new RegExp(`${RegExp.escape(path)}.*Save it as UTF-8`));
  });
});
