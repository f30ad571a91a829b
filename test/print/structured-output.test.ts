import { call, expect, newTextOf, say, test } from "../support/fixture.ts";

const flags = (schema) => ["--json-schema", JSON.stringify(schema), "--output-format", "json"];
const COUNT = { type: "object", properties: { count: { type: "integer" } }, required: ["count"] };

test("the model is sent back until it hands in a value that fits", async ({ world }) => {
  const script = [
    say("3"),
    call("StructuredOutput", { count: "3" }),
    call("StructuredOutput", { count: 3 }),
    say("ok"),
  ];
  const { model, json } = await world.ask("count", script, { args: flags(COUNT) });
  expect(newTextOf(model.request(1))).toContain("StructuredOutput");
  expect(model.results()[0].text).toContain("count must be integer");
  expect(json()).toMatchObject({ subtype: "success", structured_output: { count: 3 } });
});

test("a schema that is not an object works too", async ({ world }) => {
  const schema = { type: "array", items: { $ref: "#/$defs/n" }, $defs: { n: { type: "number" } } };
  const { json } = await world.ask("list", [call("StructuredOutput", { value: [1] }), say("ok")], {
    args: flags(schema),
  });
  expect(json().structured_output).toEqual([1]);
});

test("the tries are limited", async ({ world }) => {
  const { model, json, code } = await world.ask("count", () => say("no"), { args: flags(COUNT) });
  expect([json().subtype, code, model.requests.length]).toEqual(["error_max_structured_output_retries", 1, 6]);
});
