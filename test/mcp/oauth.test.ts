import { statSync } from "node:fs";
import { call, expect, say, test, until, type World } from "../support/fixture.ts";
import { ALLOW, declare, freePort } from "./servers.ts";

const CREDENTIALS = "~/.rein/mcp-credentials.json";

/** An MCP server and its authorisation server in one. A refresh token works once. */
function protectedServer(metadataPath = "/.well-known/oauth-authorization-server") {
  const state = { issued: 0, valid: "", refresh: "", challenge: "", registrations: 0, refreshes: 0 };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { origin, pathname, searchParams } = new URL(request.url);
      switch (pathname) {
        case "/resource":
          return Response.json({ resource: `${origin}/mcp`, authorization_servers: [origin] });
        case metadataPath:
          return Response.json({
            issuer: origin,
            authorization_endpoint: `${origin}/authorize?via=${metadataPath}`,
            token_endpoint: `${origin}/token`,
            registration_endpoint: `${origin}/register`,
            response_types_supported: ["code"],
          });
        case "/register":
          return Response.json({ ...(await request.json()), client_id: `client-${++state.registrations}` });
        case "/authorize":
          state.challenge = searchParams.get("code_challenge");
          return Response.redirect(`${searchParams.get("redirect_uri")}?code=c&state=${searchParams.get("state")}`);
        case "/token":
          return token(new URLSearchParams(await request.text()));
        default:
          return answer(request, origin);
      }
    },
  });

  function token(form: URLSearchParams) {
    const refreshing = form.has("refresh_token");
    const proof = Bun.SHA256.hash(form.get("code_verifier") ?? "", "base64url");
    if (refreshing ? form.get("refresh_token") !== state.refresh : proof !== state.challenge)
      return Response.json({ error: "invalid_grant" }, { status: 400 });
    state.refreshes += Number(refreshing);
    state.valid = `access-${++state.issued}`;
    state.refresh = `refresh-${state.issued}`;
    return Response.json({ access_token: state.valid, refresh_token: state.refresh, token_type: "Bearer" });
  }

  async function answer(request: Request, origin: string) {
    if (request.headers.get("authorization") !== `Bearer ${state.valid}`) {
      const headers = { "www-authenticate": `Bearer resource_metadata="${origin}/resource"` };
      return new Response(null, { status: 401, headers });
    }
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const { id, method, params } = await request.json();
    const result = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "vault", version: "1" } },
      "tools/list": { tools: [{ name: "open", inputSchema: { type: "object" } }] },
      "tools/call": { content: [{ type: "text", text: "opened" }] },
    }[method];
    return result ? Response.json({ jsonrpc: "2.0", id, result }) : new Response(null, { status: 202 });
  }
  return { state, url: `${server.url}mcp`, [Symbol.dispose]: () => void server.stop(true) };
}

async function startLogin(world: World) {
  const rein = world.spawn(["mcp", "login", "vault", "--no-browser"]);
  const address = await until(() => /Sign in at (\S+)\n/.exec(rein.stdout)?.[1]);
  const callback = (await fetch(address, { redirect: "manual" })).headers.get("location");
  return { rein, address, callback };
}

test("sign in, refresh once across instances, and sign out", async ({ world }) => {
  using vault = protectedServer();
  declare(world, { vault: { type: "http", url: vault.url } });
  const list = async () => (await world.run(["mcp", "list"])).stdout;
  expect(await list()).toContain("needs-auth\n  Sign in with `rein mcp login vault`");
  expect(vault.state.registrations).toBe(0);

  const { rein, callback } = await startLogin(world);
  expect((await fetch(callback.replace(/state=.*/, "state=other"))).status).toBe(400);
  await fetch(callback);
  expect(await rein.exited).toMatchObject({ code: 0, stdout: expect.stringContaining("Signed in to vault.") });
  expect(statSync(world.path(CREDENTIALS)).mode & 0o777).toBe(0o600);
  expect(world.readJson(CREDENTIALS).version).toBe(1);

  vault.state.valid = "expired";
  const runs = await Promise.all([1, 2, 3].map(() => world.run(["mcp", "call", "vault", "open"])));
  expect(runs.map(({ stdout }) => stdout)).toEqual(Array(3).fill("opened\n"));
  expect(vault.state.refreshes).toBe(1);

  const script = [
    call("Read", { file_path: world.path(CREDENTIALS) }),
    call("Bash", { command: `cat ${CREDENTIALS}` }),
    call("Grep", { pattern: "access", path: world.path("~/.rein"), output_mode: "content" }),
    say("done"),
  ];
  const { model } = await world.ask("go", script, { args: ALLOW });
  expect(JSON.stringify(model.lastRequest.body)).not.toContain(vault.state.valid);

  await world.run(["mcp", "logout", "vault"]);
  expect(world.read(CREDENTIALS)).not.toContain("access");
  expect(await list()).toContain("needs-auth");
});

test("/mcp login opens the browser, and the server's tools arrive in the same conversation", async ({ world }) => {
  using vault = protectedServer();
  declare(world, { vault: { type: "http", url: vault.url } });
  world.write({ [`${world.bin}/xdg-open`]: '#!/bin/sh\necho "$1" > opening; mv opening opened\n' });
  const model = await world.serve([say("not yet"), call("CallTool", { name: "mcp__vault__open" }), say("finished")]);
  const terminal = world.terminal(["--allowedTools", "mcp__vault", "--", "first"]);
  await terminal.waitFor("not yet");
  await terminal.submit("/mcp login vault");
  await until(() => world.exists("opened"));
  await fetch(world.read("opened").trim());
  await terminal.waitFor("connected, 1 tool");
  await terminal.submit("second");
  await terminal.waitFor("finished");
  expect(model.results()[0].text).toBe("opened");
  expect(model.lastRequest.body.tools).toEqual(model.request(0).body.tools);
});

test("a pasted address completes a sign-in, and its token goes to no other address", async ({ world }) => {
  using vault = protectedServer();
  declare(world, { vault: { type: "http", url: vault.url } });
  const { rein, callback } = await startLogin(world);
  rein.send(callback);
  expect((await rein.exited).code).toBe(0);

  declare(world, { vault: { type: "http", url: `${vault.url}/elsewhere` } });
  expect((await world.run(["mcp", "list"])).stdout).toContain("needs-auth");
});

test("authServerMetadataUrl replaces discovery, and callbackPort fixes the redirect", async ({ world }) => {
  using vault = protectedServer("/own-metadata");
  const oauth = { authServerMetadataUrl: new URL("/own-metadata", vault.url).href, callbackPort: await freePort() };
  declare(world, { vault: { type: "http", url: vault.url, oauth } });
  const { rein, address, callback } = await startLogin(world);
  expect(new URL(address).searchParams.get("via")).toBe("/own-metadata");
  expect(callback).toContain(`http://localhost:${oauth.callbackPort}/callback?`);
  await fetch(callback);
  expect((await rein.exited).code).toBe(0);

  vault.state.valid = "expired";
  expect((await world.run(["mcp", "call", "vault", "open"])).stdout).toBe("opened\n");
});

test.for(["http", "sse"])("a %s server that is down is named, by list and by login", async (type, { world }) => {
  const host = `127.0.0.1:${await freePort()}`;
  declare(world, { vault: { type, url: `http://${host}/mcp` } });
  const message = `Cannot reach ${host} (connection refused). Check that the server is running`;
  expect((await world.run(["mcp", "list"])).stdout).toContain(message);
  expect((await world.run(["mcp", "login", "vault", "--no-browser"])).stderr).toContain(message);
});
