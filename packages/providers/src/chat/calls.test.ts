import { expect, test } from "vitest";
import { CallCollector, type CallFragment } from "./calls.ts";

const part = (index: number | undefined, id: string | undefined, name: string | undefined, json: unknown) => ({
  index,
  id,
  function: { name, arguments: json },
});
const _ = undefined;

test.for<[string, CallFragment[], string[]]>([
  [
    "interleaved",
    [part(0, "a", "A", "{"), part(1, "b", "B", "{"), part(0, _, _, "}"), part(1, _, _, "}")],
    ["A{}", "B{}"],
  ],
  ["a new id on the same index", [part(0, "a", "A", "{}"), part(0, "b", "A", "{}")], ["A{}", "A{}"]],
  ["no index and no id", [part(_, _, "A", {}), part(_, _, "A", { x: 1 })], ["A{}", 'A{"x":1}']],
  ["one id for two whole calls", [part(0, "a", "A", "{}"), part(0, "a", "B", "{}")], ["A{}", "B{}"]],
  [
    "the id and name on every piece",
    [part(0, "a", "A", '{"x":'), part(0, "a", "A", "{}"), part(0, "a", "A", "}"), part(0, "a", "A", "")],
    ['A{"x":{}}'],
  ],
  ["a new id on every piece", [part(0, "a", "A", "{"), part(0, "b", _, "}")], ["A{}"]],
  ["a late name", [part(0, "a", _, "{"), part(0, _, "A", "}")], ["A{}"]],
  ["a name that no API would take back", [part(0, "a", "functions.A", null)], ["functions_A"]],
])("%s", ([, fragments, expected]) => {
  const collector = new CallCollector();
  for (const fragment of fragments) collector.add(fragment);

  const calls = collector.finish(new Set());

  expect(calls.map((call) => call.name + call.arguments)).toEqual(expected);
  expect(new Set(calls.map(({ id }) => id)).size).toBe(expected.length);
});
