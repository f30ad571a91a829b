import { limitTable } from "@rein/settings";
import { expect, onTestFinished, test } from "vitest";
import { checkedAddresses } from "./addresses.ts";
import { fetchPage } from "./fetch-page.ts";

const limits = Object.fromEntries(Object.entries(limitTable).map(([name, limit]) => [name, limit.default]));
const get = (url, resolve, more = {}) =>
  fetchPage(url, { env: {}, limits: { ...limits, ...more } }, new AbortController().signal, resolve);
const loopback = async () => ["127.0.0.1"];

function site(respond) {
  const hosts = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      hosts.push(request.headers.get("host"));
      return respond(request);
    },
  });
  onTestFinished(() => server.stop(true));
  return { port: server.port, hosts };
}

test("a public name never reaches a private address", async () => {
  const { port, hosts } = site(() => new Response("private"));
  await expect(get(`http://docs.example:${port}/`, loopback)).rejects.toThrow("public name for the private address");
  expect(hosts).toEqual([]);
});

test("the connection goes to the address that was checked, under the URL's name", async () => {
  const { port, hosts } = site(() => new Response("hello"));
  let lookups = 0;
  const page = await get(`http://wiki.internal:${port}/`, async () => (++lookups === 1 ? ["127.0.0.1"] : []));
  expect([page.text, hosts]).toEqual(["hello", [`wiki.internal:${port}`]]);
});

// These only classify addresses: nothing is connected to.
test.for(["10.1.2.3", "192.168.0.9", "100.64.0.1", "0.0.0.0", "::1", "fd12::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1"])(
  "%s is private, even beside a public address",
  async (address) => {
    await expect(checkedAddresses(new URL("https://docs.example./"), async () => ["8.8.8.8", address])).rejects.toThrow(
      "private",
    );
  },
);

test("a link-local address is refused under any name", async () => {
  await expect(checkedAddresses(new URL("http://printer.local/"), async () => ["fe80::1"])).rejects.toThrow(
    "link-local",
  );
});

test("downloads, redirects and waiting are bounded", async () => {
  const { port } = site(({ url }) => {
    if (url.endsWith("loop")) return Response.redirect("/loop");
    return url.endsWith("slow") ? new Promise(() => {}) : new Response("x".repeat(100_000));
  });
  const origin = `http://127.0.0.1:${port}`;
  expect((await get(origin, loopback, { webFetchMaxBytes: 3 })).text).toBe(
    "xxx\n[The download was cut off at 3 bytes.]",
  );
  await expect(get(`${origin}/loop`, loopback)).rejects.toThrow("redirects more than 10 times");
  await expect(get(`${origin}/slow`, loopback, { webFetchTimeoutMs: 20 })).rejects.toThrow("no answer in 20 ms");
});

test("a long page that leaves its tags open is converted, without its inline images", async () => {
  const html = `<img alt="logo" src="data:image/png;base64,AAAA"><ul>${"<li><p>item".repeat(5000)}`;
  const { port } = site(() => new Response(html, { headers: { "content-type": "text/html" } }));
  const { text } = await get(`http://127.0.0.1:${port}/`, loopback);
  expect([text.match(/item/g).length, text.includes("AAAA")]).toEqual([5000, false]);
});
