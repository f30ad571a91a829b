import {
  errorCode,
  ModelError,
  type ModelErrorKind,
  messageOf,
  oneLine,
  printable,
  type RequestFault,
} from "@rein/core";
import { isJsonObject } from "@rein/settings";
import { helperKeys } from "./key-helper.ts";
import { credentialSourceOf, type Site } from "./sites.ts";

export interface Failure {
  error: ModelError;
  /** Whether the same request might succeed later. */
  transient: boolean;
  retryAfterMs?: number;
}

export interface Circumstances {
  site: Site;
  model?: string;
  /** Whether this server has ever answered. If it has not, a refused connection means a wrong address. */
  reached: boolean;
}

/** The fields that the errors of all the SDKs share. */
interface SdkError extends Error {
  status?: number;
  headers?: Headers;
  error?: unknown;
}

const STATUS_BY_TYPE: [RegExp, number][] = [
  [/overloaded|serviceUnavailable/i, 529],
  [/rate_limit|throttling/i, 429],
  [/invalid_request|validation|BadRequest|exceed_context|context_length/i, 400],
  [/authentication/i, 401],
  [/billing/i, 402],
  [/permission|accessDenied/i, 403],
  [/not_found/i, 404],
];

const FAULTS: [RegExp, RequestFault][] = [
  [
    /(prompt|input) is too long|context[ _](length|window|limit|size)|maximum (model|prompt) length|too many (input )?tokens/i,
    "too_long",
  ],
  [/bound to a different conversation|(thinking|signature).*cannot be modified|invalid.{0,3}signature/i, "thinking"],
  [/content\.\d+.*thinking|thinking.{0,2} block/i, "thinking"],
  [/role .?system.? |system.{0,10} role|system message/i, "system_role"],
  [/\b(images?|image_url|pdf|media|media_type|document|multimodal)(\b|_)/i, "media"],
];

const NEVER_CONNECTED = /refused|ENOTFOUND|EAI_AGAIN|UNREACH|FailedToOpenSocket|unable to connect|proxy/i;
/** A final stop, and what Bun tells programmers after it. */
const RUNTIME_ADVICE = /\.(?: For more information.*)?$/;
const BAD_CERTIFICATE = /certificate|CERT_|_SSL_|TLS/i;

/** Says what went wrong and what to do about it, whichever SDK threw. */
export function diagnose(thrown: unknown, circumstances: Circumstances): Failure {
  if (thrown instanceof ModelError) return { error: thrown, transient: false };
  const error: SdkError = thrown instanceof Error ? thrown : new Error(String(thrown));
  if (error.status === undefined && error.error === undefined) return diagnoseConnection(error, circumstances);

  const { text, tags, code } = readBody(error);
  // An error in the middle of a stream has no status of its own.
  const status = error.status ?? code ?? STATUS_BY_TYPE.find(([type]) => type.test(tags))?.[1] ?? 500;
  const fault = faultOf(status, `${tags} ${text}`);
  const kind = kindOf(status, `${tags} ${text}`);
  const said = hideKeys(oneLine(printable(text), 600), circumstances.site).replace(/\.$/, "");
  const advice = adviceFor(kind, status, text, circumstances);
  const message = `${serverOf(circumstances.site)} answered ${status}: ${said}. ${advice}`;
  const told = error.status === undefined ? undefined : error.headers?.get("x-should-retry");
  const passing = kind === "rate_limit" || kind === "overloaded" || kind === "server_error";
  return {
    error: new ModelError(message, { kind, status, fault }),
    transient: told ? told === "true" : passing,
    retryAfterMs: retryAfter(error.headers),
  };
}

function diagnoseConnection(error: Error, { site, reached }: Circumstances): Failure {
  let root = error;
  while (root.cause instanceof Error) root = root.cause;
  const reason = hideKeys(oneLine(printable(messageOf(root)), 200), site).replace(RUNTIME_ADVICE, "");
  const clues = `${errorCode(root)} ${reason}`;
  const fail = (text: string, transient: boolean): Failure => ({
    error: new ModelError(text, { kind: "server_error" }),
    transient,
  });
  const host = serverOf(site);
  const address = addressSource(site);
  if (BAD_CERTIFICATE.test(clues)) {
    return fail(`No secure connection to ${host} (${reason}). Check ${address}, or set NODE_EXTRA_CA_CERTS.`, false);
  }
  if (NEVER_CONNECTED.test(clues)) {
    const cause = /refused/i.test(clues) ? "connection refused" : reason;
    const advice = `Check that the server is running, then ${address}, your network and any proxy.`;
    return fail(`Cannot reach ${host} (${cause}). ${advice}`, reached);
  }
  if (/timed? ?out|timeout|no data/i.test(`${error.constructor.name} ${error.name} ${error.message}`)) {
    return fail(`${host} went silent and the request timed out. Try again, or check your network.`, true);
  }
  return fail(`The reply from ${host} broke off (${reason}). Try again, or check ${address}.`, true);
}

function readBody(error: SdkError): { text: string; tags: string; code?: number } {
  const outer: unknown = Array.isArray(error.error) ? error.error[0] : error.error;
  const inner = isJsonObject(outer) ? (outer.error ?? outer) : outer;
  if (!isJsonObject(inner)) return { text: String(inner ?? error.message.replace(/^\d{3} /, "")), tags: "" };
  const { message, detail, type, code, details, metadata } = inner;
  // OpenRouter puts the reason of the provider behind it in `metadata.raw`.
  const parts = [message ?? detail ?? inner, isJsonObject(metadata) ? metadata.raw : undefined].filter(Boolean);
  return {
    text: parts.map((part) => (typeof part === "string" ? part : JSON.stringify(part))).join(": "),
    tags: [type, code, isJsonObject(details) ? details.error_code : undefined].join(" "),
    code: typeof code === "number" && code >= 400 && code < 600 ? code : undefined,
  };
}

function faultOf(status: number, text: string): RequestFault | undefined {
  if (status === 413) return "too_long";
  // llama.cpp and OpenRouter say this with a 500 and a 404.
  if (/image input/i.test(text)) return "media";
  return status === 400 || status === 422 ? FAULTS.find(([pattern]) => pattern.test(text))?.[1] : undefined;
}

function kindOf(status: number, text: string): ModelErrorKind {
  if (status === 402 || /spend_limit|insufficient_quota|credit balance/i.test(text)) return "billing_error";
  if (status === 401 || status === 403) return "authentication_failed";
  if (status === 404 || /model identifier is invalid|not a valid model/i.test(text)) return "model_not_found";
  if (status === 429) return "rate_limit";
  if (status === 529 || status === 503) return "overloaded";
  if (/--jinja|not supported|does not support/.test(text)) return "invalid_request";
  return status >= 500 || status === 408 || status === 409 ? "server_error" : "invalid_request";
}

function adviceFor(kind: ModelErrorKind, status: number, text: string, { site, model }: Circumstances): string {
  if (status >= 300 && status < 400) return "A redirect could take your key elsewhere: set the final address instead.";
  if (/--jinja/.test(text)) return "Start llama-server with --jinja, which tool calls need.";
  if (/enable-auto-tool-choice/.test(text)) return "Start vLLM with --enable-auto-tool-choice and --tool-call-parser.";
  if (/not support tool|support tool use/.test(text)) return "Choose a model that can call tools.";
  switch (kind) {
    case "authentication_failed":
      return `Check the credentials from ${credentialSourceOf(site) ?? site.definition.label}, or run \`rein auth login\`.`;
    case "billing_error":
      return "Check the account's credit and spending limits.";
    case "model_not_found":
      return `Check the server's address${model ? ` and the name "${model}"; \`rein models\` lists the models` : ""}.`;
    case "rate_limit":
      return "Wait for the rate limit to pass, then try again.";
    case "overloaded":
    case "server_error":
      return "Try again later, or name another model with --fallback-model.";
    default:
      return "Try another model, or see what was sent with --dump-requests DIR.";
  }
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const milliseconds = Number.parseFloat(headers?.get("retry-after-ms") ?? "");
  const seconds = /^[\d.]+$/.test(after) ? Number(after) : (Date.parse(after) - Date.now()) / 1000;
  return [milliseconds, seconds * 1000].find((delay) => delay >= 0);
}

/** Some servers quote the key that they refuse, and the message goes into the transcript. */
function hideKeys(text: string, { definition, context }: Site): string {
  return [definition.variables.apiKey, ...(definition.displaces ?? [])]
    .map((name) => context.env[name ?? ""]?.trim() ?? "")
    .concat(...helperKeys)
    .filter((key) => key.length >= 8)
    .reduce((shown, key) => shown.replaceAll(key, "[key]"), text);
}

/** Its host where the user gave one, and never the password that an address may hold. */
function serverOf({ definition, context }: Site): string {
  const address = context.env[definition.variables.baseUrl ?? ""] || definition.urlInSettings || "";
  return URL.parse(address.includes("://") ? address : `http://${address}`)?.host || definition.label;
}

function addressSource({ definition, context }: Site): string {
  const variable = definition.variables.baseUrl ?? "";
  if (context.profile) return `the address in profile "${context.profile}"`;
  return definition.urlInSettings && !context.env[variable] ? `"providers.${definition.name}.baseUrl"` : variable;
}
