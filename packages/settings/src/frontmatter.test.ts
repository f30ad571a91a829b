import { expect, test } from "vitest";
import { forSeeds } from "../../../test/support/random.ts";
import { parseFrontmatter } from "./frontmatter.ts";

const dataOf = (yaml) => parseFrontmatter(`---\n${yaml}\n---\nbody`).data;

test.each([
  ["argument-hint: [city] [day]", { "argument-hint": "[city] [day]" }],
  ["argument-hint: [city]", { "argument-hint": "[city]" }],
  ["argument-hint:\nversion: 1.0", { "argument-hint": "", version: "1.0" }],
  ["description: Brews tea. Example: green\ntools: []", { description: "Brews tea. Example: green", tools: [] }],
  ["tools: *", { tools: "*" }],
  ["description: >\n  Two\n  lines\nmaxTurns: 3", { description: "Two lines\n", maxTurns: 3 }],
  ['description: Use: so\nuser: "hi"\nmodel: opus', { description: 'Use: so\nuser: "hi"', model: "opus" }],
  ["name: a: b\nhooks:\n  Stop: []", { name: "a: b", hooks: { Stop: [] } }],
  ["paths: **/*.ts", { paths: "**/*.ts" }],
])("reads %j", (yaml, data) => {
  expect(dataOf(yaml)).toEqual(data);
});

test("a BOM and CRLF change nothing", () => {
  expect(parseFrontmatter("\uFEFF---\r\nname: tea\r\n---\r\nBrew.\r\n")).toEqual({
    data: { name: "tea" },
    body: "Brew.\n",
  });
});

test("a block that is empty, unclosed or below other text holds no fields", () => {
  expect(parseFrontmatter("---\n---\nBrew.")).toEqual({ data: {}, body: "Brew." });
  for (const text of ["---\nname: tea\n", "Tea\n---\nname: tea\n---\n"]) {
    expect(parseFrontmatter(text)).toEqual({ data: {}, body: text });
  }
});

test("aliases cannot blow a value up", () => {
  const levels = Array.from({ length: 30 }, (_, level) => `k${level + 1}: &k${level + 1} [*k${level}, *k${level}]`);
  expect(JSON.stringify(dataOf(["k0: &k0 [x]", ...levels].join("\n"))).length).toBeLessThan(2000);
});

test("a broken description never costs its neighbours or the body", () =>
  forSeeds(300, (random) => {
    const description = `Use: ${random.text(12).replace(/[\r\n]/g, " ")}`;
    const { data, body } = parseFrontmatter(`---\nname: tea\ndescription: ${description}\nmodel: opus\n---\nbody`);
    expect([data.name, data.model, typeof data.description, body]).toEqual(["tea", "opus", "string", "body"]);
  }));
