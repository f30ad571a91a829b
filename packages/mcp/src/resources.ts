import { defineTool, messageOf, type Session, safeName, type Tool, ToolError, textBlock, toBlocks } from "@rein/core";
import * as z from "zod";
import type { Connection } from "./connection.ts";
import { convertContent, renderOutput, resourceBlocks } from "./content.ts";
import listDescription from "./prompts/list-resources.md" with { type: "text" };
import readDescription from "./prompts/read-resource.md" with { type: "text" };
import type { ContentServices } from "./services.ts";

export const READ_RESOURCE = "ReadMcpResourceTool";

export function hasResources({ client, status }: Connection): boolean {
  return status === "connected" && client?.getServerCapabilities()?.resources !== undefined;
}

/** The `@server:uri` mentions of these servers in a prompt. */
export function findMentions(text: string, servers: readonly string[]): { server: string; uri: string }[] {
  const mentions = new Set(Array.from(text.matchAll(/(?<![^\s(])@(\S+:\S*[^\s.,;:!?)])/g), (match) => match[1] ?? ""));
  return [...mentions].flatMap((mention) => {
    const server = servers.find((name) => mention.startsWith(`${name}:`));
    return server ? [{ server, uri: mention.slice(server.length + 1) }] : [];
  });
}

export function resourceTools(serversOf: (session: Session) => Connection[], services: ContentServices): Tool[] {
  function find(name: string, session: Session): Connection {
    const servers = serversOf(session);
    const found = servers.find((server) => safeName(server.name) === safeName(name));
    if (found) return found;
    throw new ToolError(`There is no MCP server named ${name}. The servers are: ${servers.map((one) => one.name)}.`);
  }

  function listResources(server: Connection, signal: AbortSignal): Promise<object[]> {
    return server.use(signal, async (client, options) => {
      const resources = await server.list(client, "resources", options);
      const templates = await server.list(client, "resourceTemplates", options);
      return [...resources, ...templates].map((item) => {
        const address = "uri" in item ? { uri: item.uri } : { uriTemplate: item.uriTemplate };
        return {
          ...address,
          name: item.name,
          server: server.name,
          mimeType: item.mimeType,
          description: item.description,
        };
      });
    });
  }

  const list = defineTool({
    name: "ListMcpResourcesTool",
    description: listDescription,
    input: z.object({ server: z.string().optional() }),
    concurrent: true,
    access: ({ server }) => ({ kind: "internal", subject: server }),
    title: ({ server }) => server ?? "",
    async run({ server }, { session, signal }) {
      if (server) return listResources(find(server, session), signal);
      const lists = serversOf(session)
        .filter(hasResources)
        .map((one) => listResources(one, signal).catch((error) => [{ server: one.name, error: messageOf(error) }]));
      return (await Promise.all(lists)).flat();
    },
    render: (resources) =>
      resources.map((resource) => JSON.stringify(resource)).join("\n") || "There are no resources.",
  });
  const read = defineTool({
    name: READ_RESOURCE,
    description: readDescription,
    input: z.object({ server: z.string(), uri: z.string() }),
    concurrent: true,
    boundsOutput: true,
    normalize: ({ server, uri }, session) => ({ server: find(server, session).name, uri }),
    access: ({ server }) => ({ kind: "internal", subject: server }),
    title: ({ server, uri }) => `${server}:${uri}`,
    async run({ server, uri }, { session, signal }) {
      const result = await find(server, session).use(signal, (client, options) =>
        client.readResource({ uri }, options),
      );
      const content = toBlocks(await convertContent(resourceBlocks(result), session, services));
      return { content: content.length > 0 ? content : [textBlock("The resource is empty.")] };
    },
    render: renderOutput,
  });
  return [list, read];
}
