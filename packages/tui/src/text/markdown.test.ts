import { expect, test } from "vitest";
import { inline } from "./inline.ts";
import { wrap } from "./layout.ts";
import { MarkdownStream, renderMarkdown } from "./markdown.ts";
import { accent, bold, italic, muted } from "./style.ts";

const page = { columns: 30, limits: { highlightMaxChars: 50_000 } };
const shown = (text) => renderMarkdown(text, page).map((row) => Bun.stripANSI(row));

const SAMPLE = [
  "# Title",
  "",
  "Some **bold words that run past the edge** of 東京 🎉.\r",
  "",
  "Underlined",
  "==========",
  "A *mark over",
  "two lines*",
  "- [x] done",
  "  1. nested `code`",
  "> quoted \x1b[2J\x1b]2;title\x07",
  "| a | b |",
  "|---|---|",
  "| one | a cell that is too wide to fit on one row |",
  "",
  "```ts",
  "/* a comment",
  "\tthat goes on */ const a = `<&>`;",
  "",
  "```",
  "end",
].join("\n");

test("a reply looks the same wherever the stream is cut", () => {
  for (let size = 1; size < 40; size++) {
    const stream = new MarkdownStream(page);
    const rows = SAMPLE.match(new RegExp(`.{1,${size}}`, "gs")).flatMap((piece) => stream.push(piece));
    expect([...rows, ...stream.end()].map((row) => Bun.stripANSI(row))).toEqual(shown(SAMPLE));
  }
});

test("prose and tables fit every width", () => {
  for (let columns = 12; columns < 60; columns++) {
    const rows = renderMarkdown(SAMPLE.split("```")[0], { ...page, columns });
    expect(rows.filter((row) => Bun.stringWidth(row) > columns)).toEqual([]);
  }
});

test("code keeps its characters, and a comment its colour on later lines", () => {
  const stream = new MarkdownStream(page);
  stream.push("```ts\n/* a comment\n");
  expect(stream.push("goes on\n")).toEqual([muted("goes on")]);
  expect(shown(SAMPLE)).toContain("\tthat goes on */ const a = `<&>`;");
  expect(shown("````md\n```\ninner\n```\n````").slice(1, -1)).toEqual(["```", "inner", "```"]);
});

test.for(["2*3*4", "__init__.py", "snake_case_name", "Array<T> & more", "[ref]: nowhere", "a * b * c"])(
  "%s is not taken for markup",
  (text) => expect(inline(text)).toBe(text),
);

test("a link shows where it leads, and an entity cannot become an escape", () => {
  expect(Bun.stripANSI(inline("[docs](https://example.com)"))).toBe("docs (https://example.com)");
  expect(inline("a&#27;b&#x9b;c")).not.toMatch(/\p{Cc}/u);
});

test("a wrapped style is open on every row", () => {
  expect(wrap(muted("one two"), 4)).toEqual([muted("one"), muted("two")]);
});

test("a table keeps a pipe in code, breaks at <br>, and needs no outer pipes", () => {
  expect(shown("a | b\n:-:|--:\n`x|y` | 1<br>22\nplain")).toEqual([
    " a     b",
    "───   ──",
    "x|y    1",
    "      22",
    "plain",
  ]);
});

test("a table that cannot keep its words whole becomes records", () => {
  const table = "| File | Status | Owner |\n|-|-|-|\n| src/application.ts | unfinished | Ada |\n| b | done | Bo |";
  expect(renderMarkdown(table, { ...page, columns: 32 }).map((row) => Bun.stripANSI(row).trim())).toEqual([
    ...["File    src/application.ts", "Status  unfinished", "Owner   Ada", ""],
    ...["File    b", "Status  done", "Owner   Bo"],
  ]);
});

test("lines with pipes but no divider are prose, and a quote may hold a list", () => {
  expect(shown("- ls | wc\n- a | b\n> - one\n> > two")).toEqual(["• ls | wc", "• a | b", "▎ • one", "▎ ▎ two"]);
});

test.for([
  ["a **bol", "a bol"],
  ["a **bold*", "a bold"],
  ["run `npm i", "run npm i"],
  ["a **bold\nand mo", "and mo"],
  ["a **bold\n", "a bold"],
  ["Title\n==", "Title"],
  ["Title\nnext", "next"],
  ["`**/*.ts` and **", "**/*.ts and "],
  [`|n|\n|-|\n${Array.from({ length: 100 }, (_, index) => `|${index}|\n`).join("")}`, "99"],
])("the preview ends with what came last, without unclosed marks (%#)", ([text, last]) => {
  const stream = new MarkdownStream(page);
  stream.push(text);
  expect(Bun.stripANSI(stream.preview().at(-1)).trimEnd()).toBe(last.trimEnd());
});

test.for(["", "10. ", "  - "])(
  "a long paragraph after %j leaves the preview row by row, and reads the same",
  (start) => {
    const text = start + "Plain words - then **bold ones here**, `a code span` and *more* 東京 | too. ".repeat(12);
    for (const size of [1, 3, 7, 20]) {
      const stream = new MarkdownStream(page);
      const rows = text.match(new RegExp(`.{1,${size}}`, "gs")).flatMap((piece) => stream.push(piece));
      expect(stream.preview().length).toBeLessThan(8);
      const [first, ...rest] = [...rows, ...stream.end()].map((row) => Bun.stripANSI(row));
      expect([first, ...rest].join(" ").match(/\S+/g)).toEqual(shown(text).join(" ").match(/\S+/g));
      expect(rest.filter((row) => row.search(/\S/) !== start.length || Bun.stringWidth(row) > 30)).toEqual([]);
    }
  },
);

test.for([
  ["a **b\nc** d", [`a ${bold("b")}`, `${bold("c")} d`]],
  ["_a\nb\nc_", ["a", "b", "c"].map(italic)],
  ["`a |\nb`", ["a |", "b"].map(accent)],
  ["- **a\n  b**", [`${muted("•")} ${bold("a")}`, `  ${bold("b")}`]],
  ["> **a\n> b**", ["a", "b"].map((text) => muted("▎ ") + italic(bold(text)))],
  ["Title\n===\ntext", [bold(accent("Title")), "text"]],
  ["a | b\n--- ", [bold(accent("a | b"))]],
])("%j is styled across its line break", ([text, rows]) => expect(renderMarkdown(text, page)).toEqual(rows));

test.for([
  ["**a\n\nb**", ["**a", "", "b**"]],
  ["- *a\n- b*", ["• *a", "• b*"]],
  ["# *a\nb*", ["*a", "b*"]],
  ["> *a\nb*", ["▎ *a", "b*"]],
  ["_a:\n    b", ["_a:", "    b"]],
  ["src/**/*.ts\nlib/**/*.js", ["src/**/*.ts", "lib/**/*.js"]],
  ["see `_a`\nb | c\n-|-", ["see _a", "b   c", "─   ─"]],
  ["- a\n---", ["• a", "─".repeat(30)]],
  ["a\n\n---", ["a", "", "─".repeat(30)]],
])("%j has no mark or title that crosses its blocks", ([text, rows]) => expect(shown(text)).toEqual(rows));

test("a stray mark holds back only a few lines, which the preview shows", () => {
  const stream = new MarkdownStream(page);
  const lines = Array.from({ length: 40 }, (_, index) => `_line ${index}`);
  const rows = [];
  for (const [index, line] of lines.entries()) {
    rows.push(...stream.push(`${line}\n`));
    expect([...rows, ...stream.preview()]).toEqual(lines.slice(0, index + 1));
    expect(stream.preview().length).toBeLessThan(7);
  }
});

test("a mark spans the break between two long lines, which still leave the preview row by row", () => {
  const words = "some plain words ".repeat(12);
  const stream = new MarkdownStream(page);
  const rows = [...`Intro\n- ${words}**one\n  two** ${words}`].flatMap((piece) => stream.push(piece));
  expect(stream.preview().length).toBeLessThan(5);
  rows.push(...stream.end());
  expect(Bun.stripANSI(rows.join(" ")).match(/\S+/g)).toEqual(`Intro • ${words}one two ${words}`.match(/\S+/g));
  expect(rows.join("\n")).toContain(`${bold("one")}\n  ${bold("two")}`);
});
