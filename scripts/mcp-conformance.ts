// Runs the client scenarios of @modelcontextprotocol/conformance against the real executable.
// With no argument it runs them all. The suite calls it back with a server's URL, and it then plays the user.
import { join } from "node:path";
import { until, World } from "../test/support/index.ts";
import { buildExecutable } from "./build/executable.ts";

const SUITE = join(import.meta.dirname, "../node_modules/@modelcontextprotocol/conformance/dist/index.js");
const CLIENT_METADATA_URL = "https://conformance-test.local/client-metadata.json";
const MAX_SIGN_INS = 2;
const ACCEPT = { hookSpecificOutput: { hookEventName: "Elicitation", action: "accept" } };

/** Opens the sign-in page as a browser would. The suite's page approves at once. */
async function signIn(world: World): Promise<boolean> {
  const rein = world.spawn(["mcp", "login", "suite", "--no-browser"]);
  let ended = false;
  void rein.exited.then(() => {
    ended = true;
  });
  const address = await until(() => /Sign in at (\S+)\n/.exec(rein.stdout)?.[1] ?? ended);
  if (typeof address === "string") await fetch(address);
  const { code, stderr } = await rein.exited;
  console.error(stderr);
  return code === 0;
}

async function playUser(url: string, scenario: string): Promise<boolean> {
  const context: { client_id?: string; client_secret?: string } = JSON.parse(
    process.env.MCP_CONFORMANCE_CONTEXT ?? "{}",
  );
  const world = await World.create();
  let signIns = 0;
  async function mcp(...args: string[]): Promise<string | undefined> {
    const { code, stdout, stderr } = await world.run(["mcp", ...args]);
    console.error(stderr);
    if (code === 0) return stdout;
    const signedIn = stderr.includes("rein mcp login") && signIns++ < MAX_SIGN_INS && (await signIn(world));
    return signedIn ? mcp(...args) : undefined;
  }

  try {
    const hook = { type: "command", command: `echo '${JSON.stringify(ACCEPT)}'` };
    world.settings("user", { hooks: { Elicitation: [{ hooks: [hook] }] } });
    world.env.MCP_CLIENT_SECRET = context.client_secret ?? "";
    const oauth = { clientId: context.client_id, clientMetadataUrl: CLIENT_METADATA_URL };
    const secret = context.client_id && context.client_secret ? ["--client-secret"] : [];
    await mcp("add-json", "suite", JSON.stringify({ type: "http", url, oauth }), ...secret);
    const listed = await mcp("tools", "--json");
    if (listed === undefined) return false;
    const input = scenario === "tools_call" ? { a: 2, b: 3 } : {};
    for (const { name } of JSON.parse(listed) as { name: string }[])
      if ((await mcp("call", "suite", name, JSON.stringify(input))) === undefined) return false;
    return true;
  } finally {
    await world.destroy();
  }
}

/** True if every scenario of a published protocol version passes. Drafts and extensions are only reported. */
async function runSuite(): Promise<boolean> {
  await buildExecutable();
  const list = await Bun.$`${process.execPath} ${SUITE} list --client`.text();
  const command = `'${process.execPath}' '${import.meta.path}'`;
  let passed = true;
  for (const [, name = "", versions = ""] of list.matchAll(/- (\S+) \[(.*)\]/g)) {
    const run = await Bun.$`${process.execPath} ${SUITE} client --command ${command} --scenario ${name}`
      .nothrow()
      .quiet();
    const tally = /Passed: .*/.exec(`${run.stdout}${run.stderr}`)?.[0] ?? "";
    console.log(`${run.exitCode === 0 ? "pass" : "FAIL"}  ${name} [${versions}]  ${tally}`);
    if (run.exitCode === 0 || !/^\d/.test(versions)) continue;
    passed = false;
    console.log(`${run.stdout}${run.stderr}`);
  }
  return passed;
}

const [url] = process.argv.slice(2);
const succeeded = url ? await playUser(url, process.env.MCP_CONFORMANCE_SCENARIO ?? "") : await runSuite();
process.exit(succeeded ? 0 : 1);
