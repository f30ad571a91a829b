import { join } from "node:path";
import { type JsonObject, lazy, UserError } from "@rein/core";
import { type Config, isJsonObject, readJsonFile, statIfPresent, updateJsonFile, writeAtomic } from "@rein/settings";
import * as z from "zod";

export const WRITABLE_SCOPES = ["local", "project", "user"] as const;
export type WritableScope = (typeof WRITABLE_SCOPES)[number];

const storeSchema = lazy(() => {
  const mcpServers = z.record(z.string(), z.unknown()).default({});
  const project = z.looseObject({ mcpServers, enabled: z.record(z.string(), z.boolean()).default({}) });
  return z.looseObject({
    version: z.literal(1, "this rein reads version 1").default(1),
    mcpServers,
    projects: z.record(z.string(), project).default({}),
  });
});
type Store = z.output<ReturnType<typeof storeSchema>>;

/** Holds rein's own user and local scopes. */
export function storePath(config: Config): string {
  return join(config.paths.reinHome, "mcp.json");
}

export function scopePath(config: Config, scope: WritableScope): string {
  return scope === "project" ? join(config.projectRoot, ".mcp.json") : storePath(config);
}

export function readStore(config: Config): Store | undefined {
  const path = storePath(config);
  return statIfPresent(path) && readJsonFile(path, storeSchema());
}

function updateStore(
  config: Config,
  change: (store: Store, project: Store["projects"][string]) => void,
): Promise<void> {
  return updateJsonFile(storePath(config), () => {
    const store = readStore(config) ?? storeSchema().parse({ mcpServers: {}, projects: {} });
    const project = store.projects[config.mainRoot] ?? { mcpServers: {}, enabled: {} };
    change(store, project);
    if (Object.keys({ ...project.mcpServers, ...project.enabled }).length > 0)
      store.projects[config.mainRoot] = project;
    else delete store.projects[config.mainRoot];
    return store;
  });
}

function updateScope(config: Config, scope: WritableScope, change: (servers: JsonObject) => void): Promise<void> {
  if (scope !== "project")
    return updateStore(config, (store, project) => change((scope === "user" ? store : project).mcpServers));
  const path = scopePath(config, scope);
  // The team reads this file, so it does not get the private mode of rein's own.
  if (!statIfPresent(path)) writeAtomic(path, "{}\n", { mode: 0o644 });
  return updateJsonFile(path, (content) => {
    if (Object.keys(content).length === 0) content.mcpServers = {};
    change(isJsonObject(content.mcpServers) ? content.mcpServers : content);
  });
}

export function saveServer(config: Config, scope: WritableScope, name: string, server: JsonObject): Promise<void> {
  return updateScope(config, scope, (servers) => {
    if (Object.hasOwn(servers, name))
      throw new UserError(`The ${scope} scope already has a server named ${name}. Remove it, or choose another name.`);
    servers[name] = server;
  });
}

export function deleteServer(config: Config, scope: WritableScope, name: string, path: string): Promise<void> {
  const remove = (servers: JsonObject): void => {
    if (!Object.hasOwn(servers, name))
      throw new UserError(`The ${scope} scope has no server named ${name}. \`rein mcp list\` shows each one's scope.`);
    delete servers[name];
  };
  if (scope !== "project") return updateScope(config, scope, remove);
  return updateJsonFile(path, (content) => remove(isJsonObject(content.mcpServers) ? content.mcpServers : content));
}

/** Switches a server on or off for this project, wherever it is declared. */
export function saveEnabled(config: Config, name: string, enabled: boolean): Promise<void> {
  return updateStore(config, (_store, project) => {
    project.enabled[name] = enabled;
  });
}
