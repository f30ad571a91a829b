import { abortable, messageOf, UserError } from "@rein/core";
import type { Config } from "@rein/settings";
import type { Connection } from "./connection.ts";
import { CredentialStore } from "./credentials.ts";
import { authorise, type OAuthSite } from "./oauth.ts";

export interface LoginOptions {
  show(url: string): void;
  openBrowser: boolean;
  /** The address that the browser ended at, pasted by someone whose browser is on another machine. */
  pasted?(): Promise<string>;
  signal?: AbortSignal;
}

function siteOf({ name, server }: Connection, config: Config): OAuthSite {
  if (!server || !("url" in server))
    throw new UserError(
      `${name} is not a working http or sse entry, so it has no sign-in. See \`rein mcp get ${name}\`.`,
    );
  return { server, store: new CredentialStore(config, name, server.url), timeoutMs: config.limits.mcpStartTimeoutMs };
}

export async function login(connection: Connection, config: Config, options: LoginOptions): Promise<void> {
  const site = siteOf(connection, config);
  // The server's refusal says where to sign in, and for what.
  await connection.connect();
  if (connection.status === "disabled") throw new UserError(connection.describeFailure());

  const state = crypto.randomUUID();
  const answer = Promise.withResolvers<URLSearchParams>();
  const take = (address: string): boolean => {
    const query = URL.parse(address.trim())?.searchParams;
    if (query?.get("state") === state) answer.resolve(query);
    return query?.get("state") === state;
  };
  const listener = listen(site.server.oauth.callbackPort, take);

  async function obtainCode(url: URL): Promise<string> {
    if (!/^https?:$/.test(url.protocol)) throw new Error("its sign-in page is not an http or https address");
    options.show(url.href);
    if (options.openBrowser) openBrowser(url.href, config);
    void options
      .pasted?.()
      .then((line) => take(line) || answer.reject(new Error("that is not this sign-in's address")));
    const timeout = AbortSignal.timeout(config.limits.mcpLoginTimeoutMs);
    const query = await abortable(answer.promise, AbortSignal.any([timeout, options.signal ?? timeout]));
    const code = query.get("code");
    if (!code) throw new Error(query.get("error_description") ?? query.get("error") ?? "no code came back");
    return code;
  }

  try {
    const redirectUrl = `http://localhost:${listener.port}/callback`;
    const credentials = await authorise(site, site.store.read(), { redirectUrl, state, obtainCode });
    await site.store.update(() => credentials);
  } catch (error) {
    // A server that is down or broken explains more than the sign-in that it sank.
    if (connection.status === "failed") throw new UserError(connection.describeFailure());
    const advice = "Try again. If the server registers no clients, set oauth.clientId.";
    throw new UserError(`Could not sign in to ${connection.name}: ${messageOf(error).replace(/\.$/, "")}. ${advice}`);
  } finally {
    await listener.stop();
  }
  await connection.reconnect();
}

export async function logout(connection: Connection, config: Config): Promise<void> {
  await siteOf(connection, config).store.update(({ clientSecret }) => ({ clientSecret }));
}

function listen(port: number | undefined, take: (address: string) => boolean): Bun.Server<undefined> {
  const answer = (text: string, status: number): Response =>
    new Response(text, { status, headers: { connection: "close" } });
  try {
    return Bun.serve({
      hostname: "127.0.0.1",
      port: port ?? 0,
      fetch: ({ url }) =>
        take(url) ? answer("You can close this page and go back to rein.", 200) : answer("Unknown sign-in.", 400),
    });
  } catch (error) {
    throw new UserError(`Cannot listen for the sign-in: ${messageOf(error)} Free the port, or change callbackPort.`);
  }
}

/** Where there is no browser, the person opens the address that was shown. */
function openBrowser(url: string, { env }: Config): void {
  const program = Bun.which(env.BROWSER || "xdg-open", { PATH: env.PATH });
  if (program) Bun.spawn([program, url], { env, stdio: ["ignore", "ignore", "ignore"], detached: true }).unref();
}
