import { expect, test } from "vitest";
import { renderDiff } from "./diff.ts";
import { addedEmphasis, configureStyles } from "./style.ts";

configureStyles({ env: {}, settings: { theme: "dark" } });

function changed(before, after) {
  const hunks = [{ oldStart: 1, oldLines: 1, newStart: 1, newLines: 1, lines: [`-${before}`, `+${after}`] }];
  return renderDiff({ path: "notes", hunks }, { columns: 80, limits: {} })[1];
}

const [EMPHASIS] = addedEmphasis("x").split("x");

test("the words that changed stand out, unless the whole line did", () => {
  expect(changed("東京 is one city", "東京 is another city")).toContain(`is ${EMPHASIS}another\x1b`);
  expect(changed("alpha beta", "gamma delta")).not.toContain(EMPHASIS);
});

test.for(["👨‍👩‍👧", "e\u0301", "❤️", "🇯🇵🇫🇷", "\u200b"])("emphasis loses no character of %j", (text) => {
  expect(Bun.stripANSI(changed("keep this 👨 and this", `keep this ${text} and this`))).toContain(`this ${text} and`);
});

test("a shortened diff counts what it leaves out", () => {
  const hunks = [{ oldStart: 0, oldLines: 0, newStart: 1, newLines: 2, lines: ["+a", "+b"] }];
  const rows = renderDiff({ path: "notes", hunks }, { columns: 80, limits: {} }, { maxLines: 1 });
  expect(Bun.stripANSI(rows.at(-1))).toBe("  … 1 more line (Ctrl+O)");
});
