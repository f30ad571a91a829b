import { type JsonObject, matchesWildcards } from "@rein/core";
import { type Config, statIfPresent } from "@rein/settings";
import type { ServerConfig } from "./server-config.ts";
import { managedServersPath, type ServerEntry } from "./sources.ts";

/** Why settings keep this server from starting, if they do. */
export function policyRefusal(config: Config, { name, scope }: ServerEntry, server: ServerConfig): string | undefined {
  const { settings } = config;
  const matches = (rule: JsonObject): boolean => {
    if (rule.serverCommand)
      return server.type === "stdio" && Bun.deepEquals(rule.serverCommand, [server.command, ...server.args]);
    if (typeof rule.serverUrl === "string") return "url" in server && matchesUrl(rule.serverUrl, new URL(server.url));
    return rule.serverName === name;
  };
  if (settings.deniedMcpServers?.some(matches)) return "It is listed in deniedMcpServers.";
  if (scope === "managed" || server.type === "sdk") return undefined;

  const exclusive = managedServersPath(config);
  if (statIfPresent(exclusive)) return `Only the servers in ${exclusive} can run. Ask your administrator.`;
  const managed = config.layers.filter(({ source }) => source === "managed").map(({ values }) => values);
  if (scope === "dynamic" && managed.some((values) => values.disableSideloadFlags === true))
    return "Managed settings set disableSideloadFlags. Ask your administrator.";
  const pluginsOnly = managed.flatMap((values): unknown => values.strictPluginOnlyCustomization);
  if (scope !== "plugin" && (pluginsOnly.includes(true) || pluginsOnly.includes("mcp")))
    return "Managed settings allow only the servers of plugins. Ask your administrator.";

  const lists = (settings.allowManagedMcpServersOnly ? managed : [settings]).map((values) => values.allowedMcpServers);
  if (lists.every((list) => list === undefined)) return undefined;
  const allowed = lists.flatMap((list) => list ?? []);
  // Anyone can choose a name, so names count only where no rule pins the command or the address.
  const pinning = allowed.filter((rule) => (server.type === "stdio" ? rule.serverCommand : rule.serverUrl));
  return (pinning.length > 0 ? pinning : allowed).some(matches) ? undefined : "It is not listed in allowedMcpServers.";
}

/** Origin and path are matched apart, so that a `*` in the host cannot reach into the path. */
function matchesUrl(pattern: string, url: URL): boolean {
  if (pattern === "*") return true;
  const [, origin = "", path] = /^([^/]*\/\/[^/]*)(\/.*)?$/.exec(pattern) ?? [];
  const fits = (wildcards: string, text: string): boolean =>
    matchesWildcards(wildcards.toLowerCase(), text.toLowerCase());
  const host = `${url.protocol}//${url.hostname.replace(/\.$/, "")}`;
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const sameOrigin = fits(origin, `${host}:${port}`) || (!url.port && fits(origin, host));
  return sameOrigin && (!path || fits(path, url.pathname) || fits(path, url.pathname + url.search));
}
