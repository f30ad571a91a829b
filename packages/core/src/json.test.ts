import { expect, test } from "vitest";
import { forSeeds } from "../../../test/support/random.ts";
import { parseShallowJson } from "./json.ts";

test("counts the brackets outside strings, whatever the strings hold", () =>
  forSeeds(300, (random) => {
    const text = () => random.text(6, [...'[]{}"\\a']);
    const depth = random.int(1, 12);
    let value: unknown = text();
    for (let level = 0; level < depth; level++) value = random.chance() ? [text(), value] : { [text()]: value };

    expect(parseShallowJson(JSON.stringify(value), depth)).toEqual(value);
    expect(() => parseShallowJson(JSON.stringify(value), depth - 1)).toThrow(RangeError);
  }));

test("leaves broken text to the parser", () => {
  expect(() => parseShallowJson('{"a": "[[[', 1)).toThrow(SyntaxError);
});
