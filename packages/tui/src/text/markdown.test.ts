import { expect, test } from "vitest";
import { inline } from "./inline.ts";
import { wrap } from "./layout.ts";
import { MarkdownStream, renderMarkdown } from "./markdown.ts";
import { muted } from "./style.ts";

const page = { columns: 30, limits: { highlightMaxChars: 50_000 } };
const shown = (text) => renderMarkdown(text, page).map((row) => Bun.stripANSI(row));

const SAMPLE = [
  "# Title",
  "",
  "Some **bold words that run past the edge** of 東京 🎉.\r",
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
