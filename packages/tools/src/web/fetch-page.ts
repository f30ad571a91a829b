import { abortable, errorCode, messageOf, ToolError } from "@rein/core";
import { checkedAddresses, hasPublicName, type Resolver, systemResolver } from "./addresses.ts";
import type { WebServices } from "./services.ts";

export interface Page {
  code: number;
  codeText: string;
  bytes: number;
  /** Markdown for an HTML page. */
  text: string;
  /** Another host that the server points to. */
  redirect?: string;
}

const HEADERS = { accept: "text/markdown, text/html;q=0.9, */*;q=0.5", "user-agent": "rein" };
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const TEXT_TYPE = /^text\/|json|xml|javascript|yaml|toml|^$/;

export async function fetchPage(
  address: string,
  config: WebServices["config"],
  interrupt: AbortSignal,
  resolve: Resolver = systemResolver,
): Promise<Page> {
  const { limits } = config;
  const timeout = AbortSignal.timeout(limits.webFetchTimeoutMs);
  const signal = AbortSignal.any([interrupt, timeout]);
  let url = new URL(address);
  if (url.protocol === "http:" && !url.port && hasPublicName(url)) url.protocol = "https:";
  try {
    for (let hops = 0; hops <= limits.webFetchMaxRedirects; hops++) {
      const response = await request(url, await abortable(checkedAddresses(url, resolve), signal), config.env, signal);
      const status = { code: response.status, codeText: response.statusText };
      const location = REDIRECTS.has(response.status) && response.headers.get("location");
      if (!location) return { ...status, ...(await readBody(response, url, limits.webFetchMaxBytes)) };
      await response.body?.cancel();
      const next = new URL(location, url);
      if (next.host !== url.host || (next.protocol !== url.protocol && next.protocol !== "https:")) {
        return { ...status, bytes: 0, text: "", redirect: next.href };
      }
      url = next;
    }
  } catch (error) {
    if (error instanceof ToolError || interrupt.aborted) throw error;
    const cause = timeout.aborted
      ? `no answer in ${limits.webFetchTimeoutMs} ms`
      : (errorCode(error) ?? messageOf(error));
    throw new ToolError(`Cannot fetch ${url}: ${cause}.`);
  }
  throw new ToolError(`${address} redirects more than ${limits.webFetchMaxRedirects} times.`);
}

/** Connects to an address that was checked, never to the name: a second look-up could answer differently. */
async function request(
  url: URL,
  addresses: string[],
  env: Record<string, string>,
  signal: AbortSignal,
): Promise<Response> {
  const options = { redirect: "manual", keepalive: false, signal } as const;
  if (addresses.length === 0) {
    // Behind a proxy, often only the proxy can look names up.
    const variable = url.protocol === "https:" ? "https_proxy" : "http_proxy";
    const proxy = env[variable] || env[variable.toUpperCase()];
    if (!proxy) throw new ToolError(`The host ${url.hostname} was not found. Check the URL.`);
    return fetch(url, { ...options, headers: HEADERS, proxy });
  }
  const named = !addresses.some((address) => url.hostname === address || url.hostname === `[${address}]`);
  let failure: unknown;
  for (const address of addresses) {
    const pinned = new URL(url);
    pinned.hostname = address.includes(":") ? `[${address}]` : address;
    try {
      const tls = named ? { serverName: url.hostname } : undefined;
      return await fetch(pinned, { ...options, headers: { ...HEADERS, host: url.host }, tls });
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure;
}

async function readBody(response: Response, url: URL, maxBytes: number): Promise<Pick<Page, "bytes" | "text">> {
  const type = response.headers.get("content-type")?.toLowerCase() ?? "";
  if (!TEXT_TYPE.test(type)) {
    await response.body?.cancel();
    throw new ToolError(`${url} is ${type}, not text. Download it with curl, then Read it.`);
  }
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > maxBytes) break;
  }
  const source = decoderFor(type).decode(Buffer.concat(chunks).subarray(0, maxBytes));
  const text = type.includes("html") ? (await import("./markdown.ts")).markdownOf(source) : source;
  return { bytes, text: bytes > maxBytes ? `${text}\n[The download was cut off at ${maxBytes} bytes.]` : text };
}

function decoderFor(contentType: string): TextDecoder {
  try {
    return new TextDecoder(/charset="?([\w-]+)/.exec(contentType)?.[1] as Bun.Encoding | undefined);
  } catch {
    return new TextDecoder(); // Servers also send names of their own, such as `utf8mb4`.
  }
}
