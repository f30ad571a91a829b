import { limitBody } from "@rein/core";
import type { Config } from "@rein/settings";
import type { HandlerOf, RawResult } from "../handler.ts";

export async function runHttp(
  { url, headers = {}, allowedEnvVars = [] }: HandlerOf<"http">,
  input: string,
  { settings, env, limits }: Config,
  signal: AbortSignal,
): Promise<RawResult> {
  if (settings.allowedHttpHookUrls?.some((pattern) => covers(pattern, url)) === false) {
    throw new Error("allowedHttpHookUrls does not list its URL");
  }
  const allowed = allowedEnvVars.filter((name) => settings.httpHookAllowedEnvVars?.includes(name) ?? true);
  const expand = (value: string): string =>
    value.replace(/\$(?:\{(\w+)\}|(\w+))/g, (_written, braced?: string, bare?: string) => {
      const name = braced ?? bare ?? "";
      return allowed.includes(name) ? (env[name] ?? "").replace(/[\r\n\0]/g, "") : "";
    });
  const sent = new Headers(Object.entries(headers).map(([name, value]) => [name, expand(value)]));
  sent.set("content-type", "application/json");

  const response = await fetch(url, { method: "POST", headers: sent, body: input, redirect: "manual", signal });
  const body = (await limitBody(response, limits.hookOutputMaxBytes).text()).trim();
  if (!response.ok) throw new Error(`it answered with status ${response.status}`);
  if (body && !body.startsWith("{")) throw new Error("its answer is not a JSON object");
  return { exitCode: 0, stdout: body, stderr: "" };
}

/** A `*` in the host stays within the host, so that `https://*.a.test/*` misses `https://evil.test/.a.test/`. */
function covers(pattern: string, url: string): boolean {
  const [, origin = "", path = ""] = /^((?:[^/]*\/\/)?[^/]*)(.*)$/s.exec(pattern) ?? [];
  const wild = (text: string, star: string): string => text.split("*").map(RegExp.escape).join(star);
  const rest = wild(path || (origin.endsWith("*") ? "/*" : "/"), ".*");
  return new RegExp(`^${wild(origin, "[^/@]*")}${rest}$`).test(new URL(url).href);
}
