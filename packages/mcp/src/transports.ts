import { serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { isJSONRPCRequest, JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";
import { MAX_JSON_DEPTH, parseShallowJson } from "@rein/core";
import type { Bridge, ServerProcess } from "./services.ts";

export interface ServerTransport extends Transport {
  /** Why it closed by itself. */
  ending?: string;
  /** Lets an HTTP server free what it holds for us. */
  terminateSession?(): Promise<void>;
  /** Takes a message that an in-process server sent of its own accord. */
  receive?(message: unknown): void;
}

export const TOO_DEEP = `It sent a message that is nested more than ${MAX_JSON_DEPTH} levels deep.`;

export function tooLong(maxChars: number): string {
  return `It sent a message of more than ${maxChars} characters. Ask for less, or raise limits.mcpMessageMaxChars.`;
}

/** The SDK's own stdio transport ends only the process that it started, which leaves a wrapper's server running. */
export function stdioTransport(child: ServerProcess, maxMessageChars: number): ServerTransport {
  async function read(): Promise<void> {
    let partial = "";
    for await (const chunk of child.stdout.pipeThrough(new TextDecoderStream())) {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) deliver(line);
      if (partial.length <= maxMessageChars) continue;
      transport.ending = tooLong(maxMessageChars);
      return;
    }
  }

  function deliver(line: string): void {
    try {
      transport.onmessage?.(JSONRPCMessageSchema.parse(parseShallowJson(line)));
    } catch (error) {
      // Many servers print a banner or a log among their messages.
      if (!(error instanceof RangeError && line.startsWith("{"))) return;
      transport.ending = TOO_DEEP;
      void child.stop();
    }
  }

  const transport: ServerTransport = {
    async start() {
      // A helper that the server left behind would hold the pipe open.
      void child.ended.then(child.stop);
      void read()
        .finally(child.stop)
        .finally(async () => {
          transport.ending ??= await child.ended;
          transport.onclose?.();
        })
        .catch((error) => transport.onerror?.(error));
    },
    send: async (message) => child.write(serializeMessage(message)),
    close: child.stop,
  };
  return transport;
}

export function inProcessTransport(name: string, bridge: Bridge): ServerTransport {
  const transport: ServerTransport = {
    async start() {},
    async send(message) {
      const reply = await bridge(name, message);
      if (isJSONRPCRequest(message) && reply) transport.receive?.(reply);
    },
    receive: (message) => transport.onmessage?.(JSONRPCMessageSchema.parse(message)),
    close: async () => transport.onclose?.(),
  };
  return transport;
}
