import { join } from "node:path";
import { until, type World } from "../support/index.ts";

export const MODULES = join(import.meta.dirname, "../../node_modules");
export const EVERYTHING = join(MODULES, "@modelcontextprotocol/server-everything/dist/index.js");
export const ALLOW = ["--dangerously-skip-permissions"];

export function fixture(spec: object = {}) {
  const args = [join(import.meta.dirname, "fixtures/server.mjs"), JSON.stringify(spec)];
  return { command: process.execPath, args };
}

/** Declares servers in Claude Code's user scope. */
export function declare(world: World, mcpServers: object) {
  world.write({ "~/.claude.json": { mcpServers } });
}

export async function freePort() {
  const probe = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const { port } = probe;
  await probe.stop(true);
  return Number(port);
}

/** server-everything on a port, until it is disposed of. */
export async function everythingOver(transport: "streamableHttp" | "sse", port: number) {
  const child = Bun.spawn([process.execPath, EVERYTHING, transport], {
    env: { PORT: String(port) },
    stdio: ["ignore", "ignore", "ignore"],
  });
  await until(() => fetch(`http://127.0.0.1:${port}/`).catch(() => undefined));
  return {
    async [Symbol.asyncDispose]() {
      child.kill("SIGKILL");
      await child.exited;
    },
  };
}
