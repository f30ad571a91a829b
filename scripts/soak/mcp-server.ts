// An MCP server that notes each call in the ledger, and dies on request before it answers.
import { appendFileSync } from "node:fs";

const [ledger = ""] = process.argv.slice(2);
const tools = [{ name: "note", description: "Notes an id.", inputSchema: { type: "object" } }];

for await (const line of console) {
  if (!line) continue;
  const { id, method, params } = JSON.parse(line);
  const answer = (result: object): void => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  if (method === "initialize") {
    const serverInfo = { name: "flaky", version: "1" };
    answer({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo });
  } else if (method === "tools/list") answer({ tools });
  else if (method === "tools/call") {
    appendFileSync(ledger, `${params.arguments.id}\n`);
    if (params.arguments.crash) process.kill(process.pid, "SIGKILL");
    answer({ content: [{ type: "text", text: "noted" }] });
  }
}

// Like many real servers, it does not leave when its input ends.
await Bun.sleep(600_000);
