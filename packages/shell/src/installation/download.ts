import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf, UserError } from "@rein/core";
import { statIfPresent } from "@rein/settings";
import { sha256 } from "@rein/settings/seal";

export const RELEASE_FILE = "rein-linux-x64";
export const SUMS_FILE = "SHA256SUMS";

/** `from` is the executable or its folder. The checksum is `pinned`, or else in the sums file beside it. */
export async function downloadRelease(from: string, pinned: string | undefined, destination: string): Promise<void> {
  const url = locate(from);
  if (url.protocol === "http:" && !pinned && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
    throw new UserError("A checksum fetched over plain HTTP proves nothing. Use https, or pass --sha256.");
  }
  const expected = pinned?.toLowerCase() ?? (await publishedSum(url));
  await Bun.write(destination, await open(url));
  const actual = await sha256(Bun.file(destination));
  if (actual !== expected) {
    throw new UserError(`The checksum of ${url} is ${actual}, not ${expected}. Nothing was changed; check the source.`);
  }
}

function locate(from: string): URL {
  if (/^(https?|file):\/\//.test(from)) {
    if (!URL.canParse(from)) throw new UserError(`${from} is not a valid URL. Check --from.`);
    return new URL(from.endsWith("/") ? from + RELEASE_FILE : from);
  }
  const stats = statIfPresent(from);
  if (!stats) throw new UserError(`${resolve(from)} does not exist. Check --from.`);
  return pathToFileURL(stats.isDirectory() ? resolve(from, RELEASE_FILE) : resolve(from));
}

async function publishedSum(url: URL): Promise<string> {
  const sums = new URL(SUMS_FILE, url);
  const name = decodeURIComponent(basename(url.pathname));
  const lines = (await (await open(sums)).text()).matchAll(/^\ufeff?([\da-f]{64}) [ *](.+?)\s*$/gim);
  const sum = [...lines].find((line) => line[2] === name)?.[1];
  if (!sum) throw new UserError(`${sums} does not list ${name}. Pass its checksum with --sha256.`);
  return sum.toLowerCase();
}

async function open(url: URL): Promise<Response> {
  try {
    const response = await fetch(url);
    if (response.ok) return response;
    throw new Error(`status ${response.status}`);
  } catch (error) {
    throw new UserError(`Cannot fetch ${url} (${messageOf(error)}). Check --from; a folder's URL ends in /.`);
  }
}
