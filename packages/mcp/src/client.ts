import { basename } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import {
  ElicitRequestSchema,
  type ElicitResult,
  ListRootsRequestSchema,
  PromptListChangedNotificationSchema,
  PromptSchema,
  ResourceSchema,
  ResourceTemplateSchema,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { UserError } from "@rein/core";
import * as z from "zod";
import type { ServerConfig } from "./server-config.ts";
import type { ConnectionServices } from "./services.ts";
import { inProcessTransport, type ServerTransport, stdioTransport } from "./transports.ts";

/** Looser than the SDK's, which refuses tools that work. */
const toolSchema = z.object({
  name: z.string().min(1),
  description: z.string().nullish(),
  inputSchema: z.looseObject({}).nullish(),
  annotations: z.looseObject({}).nullish(),
  execution: z.looseObject({}).nullish(),
  _meta: z.looseObject({}).nullish(),
});

const LISTS = {
  tools: { method: "tools/list", capability: "tools", item: toolSchema },
  prompts: { method: "prompts/list", capability: "prompts", item: PromptSchema },
  resources: { method: "resources/list", capability: "resources", item: ResourceSchema },
  resourceTemplates: { method: "resources/templates/list", capability: "resources", item: ResourceTemplateSchema },
} as const;
const METHOD_NOT_FOUND = -32_601;

export type ListName = keyof typeof LISTS;
export type Listed<Name extends ListName> = z.output<(typeof LISTS)[Name]["item"]>;

export function createClient(name: string, services: ConnectionServices, listChanged: () => void): Client {
  const capabilities = { roots: { listChanged: true }, elicitation: { form: { applyDefaults: true }, url: {} } };
  const client = new Client({ name: "rein", version: services.version }, { capabilities });
  client.setRequestHandler(ListRootsRequestSchema, () => ({
    roots: services.roots().map((path) => ({ uri: Bun.pathToFileURL(path).href, name: basename(path) })),
  }));
  client.setRequestHandler(ElicitRequestSchema, async ({ params }, { signal }) => {
    const { action, content } = await services.elicit({ ...params, server: name, mode: params.mode ?? "form" }, signal);
    const answersForm = action === "accept" && params.mode !== "url";
    return { action, content: answersForm ? (content ?? {}) : undefined } as ElicitResult;
  });
  client.setNotificationHandler(ToolListChangedNotificationSchema, listChanged);
  client.setNotificationHandler(PromptListChangedNotificationSchema, listChanged);
  return client;
}

export async function createTransport(
  name: string,
  server: ServerConfig,
  env: Record<string, string>,
  services: ConnectionServices,
  needsSignIn: () => void,
): Promise<ServerTransport> {
  if (server.type === "stdio") {
    const child = services.spawn([server.command, ...server.args], { ...env, ...server.env });
    return stdioTransport(child, services.config.limits.mcpMessageMaxChars);
  }
  if (server.type !== "sdk")
    return (await import("./remote.ts")).remoteTransport(name, server, env, services, needsSignIn);
  if (services.bridge) return inProcessTransport(name, services.bridge);
  throw new UserError("An sdk server lives in the program that drives rein. Use --input-format stream-json.");
}

/** Every page of a list. An item that cannot be read goes to `skip`, and does not sink the rest. */
export async function listAll<Name extends ListName>(
  client: Client,
  name: Name,
  options: RequestOptions & { maxItems: number; skip(why: string): void },
): Promise<Listed<Name>[]> {
  const { method, capability, item } = LISTS[name];
  if (!client.getServerCapabilities()?.[capability]) return [];
  const pageSchema = z.looseObject({ nextCursor: z.string().nullish() });
  const items: unknown[] = [];
  const cursors = new Set<string | undefined>();
  for (let cursor: string | undefined; !cursors.has(cursor); ) {
    cursors.add(cursor);
    const page = await client.request({ method, params: { cursor } }, pageSchema, options).catch((error) => {
      if (error.code !== METHOD_NOT_FOUND) throw error;
    });
    for (const raw of z.array(z.unknown()).parse(page?.[name] ?? [])) {
      const { data, error } = item.safeParse(raw);
      if (data) items.push(data);
      else options.skip(`One of its ${name} was left out: its "${error.issues[0]?.path.join(".")}" is wrong.`);
    }
    if (Math.max(items.length, cursors.size) > options.maxItems)
      throw new UserError(`It lists more than ${options.maxItems} ${name}. Raise limits.mcpListMaxItems.`);
    cursor = page?.nextCursor || undefined;
  }
  return items as Listed<Name>[];
}
