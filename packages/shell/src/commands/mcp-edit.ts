import { type JsonObject, messageOf, printable, UserError } from "@rein/core";
import { CredentialStore } from "@rein/mcp/credentials";
import { expandVariables, parseServerConfig, type ServerConfig } from "@rein/mcp/server-config";
import { findServers } from "@rein/mcp/sources";
import { deleteServer, saveServer, scopePath, WRITABLE_SCOPES, type WritableScope } from "@rein/mcp/store";
import type { Config } from "@rein/settings";
import { type Command, InvalidArgumentError, Option } from "commander";
import { configFromFlags } from "../config-flags.ts";
import { complain, writeLine } from "../output.ts";
import { jsonObject } from "../run-flags.ts";

interface SaveFlags {
  scope: WritableScope;
  clientSecret?: boolean;
}

interface AddFlags extends SaveFlags {
  transport?: "stdio" | "http" | "sse";
  env?: Record<string, string>;
  header?: Record<string, string>;
  clientId?: string;
  callbackPort?: number;
}

export function registerEditing(mcp: Command): void {
  const scope = (): Option =>
    new Option("-s, --scope <scope>", "where the server is declared").choices(WRITABLE_SCOPES);
  const saving = (usage: string): Command =>
    mcp
      .command(usage)
      .addOption(scope().default("local"))
      .option("--client-secret", "save the OAuth client secret that is in MCP_CLIENT_SECRET");

  saving("add <name> <url-or-command> [args...]")
    .description("Add a server. Put -- before a command that has options")
    .addOption(new Option("-t, --transport <type>", "http for a URL, else stdio").choices(["stdio", "http", "sse"]))
    .option("-e, --env <KEY=value>", "a variable for a stdio server; repeatable", pairs("=", "KEY=value"))
    .option("-H, --header <header>", "a header for a remote server; repeatable", pairs(":", '"Name: value"'))
    .option("--client-id <id>", "an OAuth client that is already registered")
    .option("--callback-port <port>", "the port of that client's redirect address", Number)
    .action((name: string, target: string, args: string[], flags: AddFlags) =>
      add(name, describeServer(target, args, flags), flags),
    );
  saving("add-json <name>")
    .description("Add a server from its JSON")
    .argument("<json>", "as in .mcp.json", jsonObject)
    .action(add);
  mcp.command("remove <name>").description("Remove a server").addOption(scope()).action(remove);
}

function pairs(separator: string, form: string): (text: string, earlier?: JsonObject) => JsonObject {
  return (text, earlier) => {
    const at = text.indexOf(separator);
    if (at < 1) throw new InvalidArgumentError(`Write it as ${form}.`);
    const value = text.slice(at + 1);
    return { ...earlier, [text.slice(0, at).trim()]: separator === ":" ? value.trim() : value };
  };
}

function describeServer(target: string, args: string[], flags: AddFlags): JsonObject {
  const { env, header: headers, clientId, callbackPort } = flags;
  const type = flags.transport ?? (/^https?:\/\//.test(target) ? "http" : "stdio");
  const oauth = clientId || callbackPort !== undefined ? { clientId, callbackPort } : undefined;
  if (type === "stdio" ? headers || oauth : env || args.length > 0)
    throw new UserError(
      "A command takes arguments and --env. A URL takes --header and the OAuth options. Use one kind.",
    );
  return type === "stdio" ? { type, command: target, args, env } : { type, url: target, headers, oauth };
}

function check(name: string, written: JsonObject, config: Config): ServerConfig {
  try {
    return expandVariables(parseServerConfig(written), config.env, (text) => complain(`rein: ${text}`));
  } catch (error) {
    throw new UserError(`Did not add ${name}. ${messageOf(error)}`);
  }
}

async function add(name: string, written: JsonObject, { scope, clientSecret }: SaveFlags): Promise<void> {
  if (!/^[a-z\d][\w-]*$/i.test(name))
    throw new UserError(`${JSON.stringify(name)} cannot name a server. Use letters, digits, _ and -.`);
  const config = await configFromFlags({});
  const server = check(name, written, config);
  const secret = clientSecret ? config.env.MCP_CLIENT_SECRET : undefined;
  if (clientSecret && !secret)
    throw new UserError("--client-secret reads MCP_CLIENT_SECRET, which is not set. Set it.");
  if (secret && !("url" in server && server.oauth.clientId))
    throw new UserError("--client-secret needs a URL and a client id. Add them, or leave it out.");
  await saveServer(config, scope, name, written);
  if (secret && "url" in server)
    await new CredentialStore(config, name, server.url).update(() => ({ clientSecret: secret }));
  const next = scope === "project" ? " Run `rein trust` to let it start." : "";
  writeLine(printable(`Added ${name} to the ${scope} scope in ${scopePath(config, scope)}.${next}`));
}

async function remove(name: string, flags: Partial<SaveFlags>): Promise<void> {
  const config = await configFromFlags({ settingSources: flags.scope && [flags.scope] });
  const warn = (text: string): void => complain(`rein: ${text}`);
  const entry = findServers(config, {}, () => [], warn).find((candidate) => candidate.name === name);
  if (!entry) throw new UserError(`There is no server named ${name} to remove. \`rein mcp list\` shows them.`);
  const scope = WRITABLE_SCOPES.find((writable) => writable === entry.scope);
  if (!scope || entry.source === config.paths.claudeJson) {
    const advice = `Remove it there, or switch it off with \`/mcp disable ${name}\`.`;
    throw new UserError(`${name} is declared in ${entry.source}, which rein does not write. ${advice}`);
  }
  await deleteServer(config, scope, name, entry.source);
  await forgetSignIn(config, name, entry.written);
  writeLine(printable(`Removed ${name} from the ${scope} scope in ${entry.source}.`));
}

async function forgetSignIn(config: Config, name: string, written: unknown): Promise<void> {
  // An entry that cannot be read was never signed in to.
  const server = await Promise.try(() => expandVariables(parseServerConfig(written), config.env, () => {})).catch(
    () => undefined,
  );
  if (server && "url" in server) await new CredentialStore(config, name, server.url).update(() => ({}));
}
