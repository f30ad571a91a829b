import { onTestFinished } from "vitest";
import { call, expect, httpError, say, test, textOf } from "../support/fixture.ts";
import { play } from "./play.ts";

function site(routes) {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, routes });
  onTestFinished(() => server.stop(true));
  return server.url.origin;
}

const fetchUrl = (url) => call("WebFetch", { url, prompt: "What is the price?" });

test("WebFetch has a model answer from the page as Markdown", async ({ world }) => {
  const html = "<!DOCTYPE html><h1>Plums</h1><script>track()</script><p>Only <b>3</b> euros</p>";
  const origin = site({
    "/old": Response.redirect("/new"),
    "/new": new Response(html, { headers: { "content-type": "text/html" } }),
  });
  const { model, texts } = await play(world, [fetchUrl(`${origin}/old`), say("Three euros.")]);
  expect(textOf(model.request(1))).toContain(">\n# Plums\n\nOnly **3** euros\n</page>\n\nQuestion: What is the price?");
  expect(texts).toEqual(["Three euros."]);
});

test("WebFetch gives the page itself when the small model fails", async ({ world }) => {
  const origin = site({ "/": new Response("3 euros") });
  expect((await play(world, [fetchUrl(origin), httpError(404)])).texts[0]).toMatch(/the page itself.\]\n3 euros/);
});

test.for([
  ["iso-8859-1", "latin1"],
  ["utf8mb4", "utf8"],
] as const)("WebFetch reads a page whose charset is %s", async ([charset, encoding], { world }) => {
  const headers = { "content-type": `text/plain; charset=${charset}` };
  const origin = site({ "/": new Response(Buffer.from("café", encoding), { headers }) });
  const { model } = await play(world, [fetchUrl(origin), say("A café.")]);
  expect(textOf(model.request(1))).toContain("\ncafé\n");
});

test("WebFetch reports a redirect to another host, an error status and a bad URL", async ({ world }) => {
  let visits = 0;
  const other = site({ "/": () => new Response(`${++visits}`) });
  const origin = site({
    "/away": Response.redirect(`${other}/`),
    "/gone": new Response("no such plum", { status: 404 }),
  });
  const { texts } = await play(world, [[fetchUrl(`${origin}/away`), fetchUrl(`${origin}/gone`), fetchUrl("plums")]]);
  expect(texts).toEqual(
    [`not followed: ${other}/`, "404", "http or https"].map((part) => expect.stringContaining(part)),
  );
  expect(visits).toBe(0);
});

test("WebSearch runs the API's search in a call of its own", async ({ world }) => {
  const hit = { type: "web_search_result", title: "Plums", url: "https://fruit.example/plums", encrypted_content: "x" };
  const blocks = [
    { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: { query: "plums" } },
    { type: "web_search_tool_result", tool_use_id: "srvtoolu_1", content: [hit] },
  ];
  const search = call("WebSearch", { query: "plums", allowed_domains: ["fruit.example"] });
  const { model, texts } = await play(world, [search, say("They are purple.", { blocks })]);
  expect(model.request(1).body.tools).toMatchObject([
    { name: "web_search", max_uses: 8, allowed_domains: ["fruit.example"] },
  ]);
  expect(texts).toEqual(["- Plums: https://fruit.example/plums\n\nThey are purple."]);
});
