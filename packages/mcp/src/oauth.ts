import {
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
} from "@modelcontextprotocol/sdk/client/auth.js";
import { OAuthMetadataSchema } from "@modelcontextprotocol/sdk/shared/auth.js";
import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import { limitBody, UserError } from "@rein/core";
import type { CredentialStore, Credentials } from "./credentials.ts";
import type { RemoteConfig } from "./server-config.ts";

export interface OAuthSite {
  server: RemoteConfig;
  store: CredentialStore;
  /** For each request to the authorisation server. */
  timeoutMs: number;
}

/** The person's part of a sign-in. */
export interface Consent {
  redirectUrl: string;
  state: string;
  /** Sends the person to `url`, and gives the code that comes back. */
  obtainCode(url: URL): Promise<string>;
}

class NeedsPerson extends Error {}

/** Gets new tokens: with `consent` by signing in, and without it by refreshing. */
export async function authorise(site: OAuthSite, saved: Credentials, consent?: Consent): Promise<Credentials> {
  const { url: serverUrl, oauth } = site.server;
  const fetchFn: FetchLike = async (url, init) =>
    limitBody(await fetch(url, { ...init, signal: AbortSignal.timeout(site.timeoutMs) }));
  // A registration names its redirect address, and each sign-in listens on another port.
  const next: Credentials = consent ? { clientSecret: saved.clientSecret, challenge: saved.challenge } : { ...saved };
  const preset = oauth.clientId ? { client_id: oauth.clientId, client_secret: saved.clientSecret } : undefined;
  const redirectUrl = consent?.redirectUrl ?? "http://localhost/callback";
  let discovery = await presetDiscovery(oauth.authServerMetadataUrl, fetchFn);
  let verifier = "";
  let authorizationCode: string | undefined;

  const provider: OAuthClientProvider = {
    redirectUrl,
    clientMetadataUrl: oauth.clientMetadataUrl,
    clientMetadata: {
      client_name: "rein",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    state: () => consent?.state ?? "",
    clientInformation: () => next.client ?? preset,
    saveClientInformation(client) {
      next.client = client;
    },
    tokens: () => next.tokens,
    saveTokens(tokens) {
      next.tokens = { scope: next.tokens?.scope ?? scope, ...tokens };
    },
    discoveryState: () => discovery,
    saveDiscoveryState(state) {
      discovery = state;
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(value) {
      verifier = value;
    },
    async redirectToAuthorization(url) {
      if (!consent) throw new NeedsPerson();
      authorizationCode = await consent.obtainCode(url);
    },
  };
  const { scope: wanted, resourceMetadataUrl } = saved.challenge ?? {};
  // More scope is added to what was granted, or two tools could take turns at undoing each other's sign-in.
  const scopes = wanted && new Set(`${saved.tokens?.scope ?? ""} ${wanted}`.trim().split(/\s+/));
  const scope = oauth.scopes ?? (scopes ? [...scopes].join(" ") : undefined);
  const options = { serverUrl, scope, fetchFn, resourceMetadataUrl: URL.parse(resourceMetadataUrl ?? "") ?? undefined };
  if ((await auth(provider, options)) === "REDIRECT") await auth(provider, { ...options, authorizationCode });
  return next;
}

async function presetDiscovery(url: string | undefined, fetchFn: FetchLike): Promise<OAuthDiscoveryState | undefined> {
  if (!url) return undefined;
  const response = await fetchFn(url);
  if (!response.ok) throw new UserError(`${url} answered ${response.status}. Check oauth.authServerMetadataUrl.`);
  const metadata = OAuthMetadataSchema.parse(await response.json());
  return { authorizationServerUrl: metadata.issuer, authorizationServerMetadata: metadata };
}

/**
 * A fetch that sends the saved token, and on a 401 refreshes it and tries once more. It never starts a sign-in:
 * that needs a person, so it calls `refused` instead.
 */
export function fetchWithToken(site: OAuthSite, send: FetchLike, refused: () => void): FetchLike {
  const { store } = site;
  let token = store.read().tokens?.access_token;

  return async (url, init) => {
    const attempt = (bearer: string | undefined): Promise<Response> => {
      const headers = new Headers(init?.headers);
      if (bearer) headers.set("authorization", `Bearer ${bearer}`);
      return send(url, { ...init, headers });
    };
    const used = token;
    let response = await attempt(used);
    const { scope, resourceMetadataUrl, error } = extractWWWAuthenticateParams(response);
    if (response.status !== 401 && !(response.status === 403 && error === "insufficient_scope")) return response;

    const challenge = { scope, resourceMetadataUrl: resourceMetadataUrl?.href };
    const { tokens } = await store.update((before) => {
      const saved = { ...before, challenge };
      const refreshes = response.status === 401 && saved.tokens?.refresh_token && saved.tokens.access_token === used;
      return refreshes ? authorise(site, saved).catch(() => saved) : saved;
    });
    token = tokens?.access_token;
    if (token && token !== used) {
      await response.body?.cancel();
      response = await attempt(token);
    }
    if (response.status === 401 || response.status === 403) refused();
    return response;
  };
}
