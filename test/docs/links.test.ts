import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, REPOSITORY, test } from "../support/fixture.ts";

const manual = readdirSync(join(REPOSITORY, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const proseOf = (path) => readFileSync(path, "utf8").replace(/^```[\s\S]*?^```/gm, "");

const linksOf = (page) =>
  [
    ...proseOf(join(REPOSITORY, page))
      .replace(/`[^`\n]*`/g, "")
      .matchAll(/\]\(([^)\s]+)\)/g),
  ]
    .map((match) => match[1])
    .filter((target) => !/^https?:/.test(target));

/** As GitHub makes them. */
const anchorsOf = (path) =>
  [...proseOf(path).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .replace(/\]\([^)]*\)/g, "")
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.for(["README.md", "CHANGELOG.md", ...manual])("every link and anchor in %s resolves", (page) => {
  const from = join(REPOSITORY, page);
  const broken = linksOf(page).filter((link) => {
    const [file, anchor] = link.split("#");
    const target = file ? resolve(dirname(from), file) : from;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("the README leads to every page", () => {
  expect(linksOf("README.md")).toEqual(expect.arrayContaining(manual));
});
