// The directories that the shell can be in at some point of a line. Undefined stands for any directory.
import { accessSync, constants } from "node:fs";
import { resolve } from "node:path";
import { isDirectory, locate } from "../locate.ts";
import type { Arg } from "./words.ts";

export type Places = readonly (string | undefined)[];
/** Where the shell can be after a command succeeds, and after it fails. */
export type Flow = { ok: Places; failed: Places };

const MAX_PLACES = 8;
const MAX_PATH_LENGTH = 1024;

export const union = (...all: Places[]): Places => {
  const places = [...new Set(all.flat())];
  return places.length > MAX_PLACES ? [...places.slice(0, MAX_PLACES - 1), undefined] : places;
};
export const staying = (places: Places): Flow => ({ ok: places, failed: places });
export const either = ({ ok, failed }: Flow): Places => union(ok, failed);

/** Follows `cd`, `pushd` or `popd`. `disturbed` says that an earlier command may have removed the target. */
export function changeDirectory(
  name: string,
  args: Arg[],
  { from, env, disturbed }: { from: string | undefined; env: Record<string, string>; disturbed: boolean },
): Flow {
  const lost = { ok: [undefined], failed: [from] };
  const [target, ...extra] = args[0]?.value === "--" ? args.slice(1) : args;
  const path = target ? target.value : name === "cd" ? env.HOME : undefined;
  if (path === undefined || extra.length > 0 || name === "popd" || /^[-+]/.test(path)) return lost;
  if (env.CDPATH && !/^\.{0,2}(\/|$)/.test(path)) return lost;
  const written = path.startsWith("/") ? path : from && `${from}/${path}`;
  if (written === undefined || written.length > MAX_PATH_LENGTH) return lost;

  const logical = resolve(written);
  // Past a link, `..` depends on the shell's options.
  const physical = path.includes("..") ? locate(written).real : logical;
  const ok = physical === logical || physical === locate(logical).real ? [logical] : [logical, physical];
  return { ok, failed: !disturbed && ok.length === 1 && canEnter(logical) ? [] : [from] };
}

function canEnter(directory: string): boolean {
  try {
    accessSync(directory, constants.X_OK);
    return isDirectory(directory);
  } catch {
    return false;
  }
}
