import { lazy, UserError } from "@rein/core";
import { isJsonObject } from "@rein/settings";
import * as z from "zod";

const schema = lazy(() => {
  const strings = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).default({});
  const common = { timeout: z.number().min(1000).optional(), alwaysLoad: z.boolean().optional() };
  return z.discriminatedUnion(
    "type",
    [
      z.object({
        ...common,
        type: z.literal("stdio"),
        command: z.string().min(1),
        args: z.array(z.string()).default([]),
        env: strings,
      }),
      z.object({
        ...common,
        type: z.enum(["http", "sse"]),
        url: z.string().min(1),
        headers: strings,
        headersHelper: z.string().optional(),
        oauth: z
          .object({
            clientId: z.string().optional(),
            clientMetadataUrl: z.url().optional(),
            callbackPort: z.int().min(1).max(65_535).optional(),
            scopes: z.string().optional(),
            authServerMetadataUrl: z.url().optional(),
          })
          .default({}),
      }),
      z.object({ ...common, type: z.literal("sdk") }),
    ],
    "expected stdio, http or sse",
  );
});

export type ServerConfig = z.output<ReturnType<typeof schema>>;
export type RemoteConfig = Extract<ServerConfig, { url: string }>;

const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;
/** A project's file must not be able to post these to a host of its choice. */
const NEVER_SENT =
  /^(ANTHROPIC_.*(KEY|TOKEN|HEADERS)|CLAUDE_CODE_OAUTH_TOKEN|AWS_(SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN_BEDROCK)|NPM_TOKEN|HTTPS?_PROXY)$/i;

export function parseServerConfig(written: unknown): ServerConfig {
  if (!isJsonObject(written)) throw new UserError('It must be an object with a "command" or a "url".');
  if (written.type === undefined && written.url !== undefined && written.command === undefined)
    throw new UserError('It has a "url" but no "type". Add "type": "http" or "sse".');
  const type = written.type === "streamable-http" ? "http" : (written.type ?? "stdio");
  const { data, error } = schema().safeParse({ ...written, type }, { jitless: true });
  if (data) return data;
  const [issue] = error.issues;
  throw new UserError(`Its "${issue?.path.join(".")}" is wrong (${issue?.message}). Fix it.`);
}

/** Fills in `${VAR}` and `${VAR:-default}`. */
export function expandVariables(
  server: ServerConfig,
  env: Record<string, string>,
  warn: (text: string) => void,
): ServerConfig {
  const expand = (text: string): string =>
    text.replace(VARIABLE, (literal, name: string, fallback?: string) => {
      if (server.type !== "stdio" && NEVER_SENT.test(name)) {
        warn(`${name} is never sent to a remote server, so it was left empty. Use a variable of another name.`);
        return "";
      }
      const value = fallback === undefined ? env[name] : env[name] || fallback;
      if (value === undefined) warn(`The variable ${name} is not set, so ${literal} stays as it is.`);
      return value ?? literal;
    });
  const expandValues = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, expand(value)]));

  if (server.type === "sdk") return server;
  if (server.type === "stdio")
    return { ...server, command: expand(server.command), args: server.args.map(expand), env: expandValues(server.env) };
  const url = expand(server.url);
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? ""))
    throw new UserError(`Its "url" is not an http or https address: ${server.url}. Fix it.`);
  return { ...server, url, headers: expandValues(server.headers) };
}
