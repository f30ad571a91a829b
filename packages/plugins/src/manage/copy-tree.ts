import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { UserError } from "@rein/core";
import { isInside, type Limits, realPath } from "@rein/settings";

/** The real path of `written` beneath `root`. Throws if it is missing, or if `..` or a link leads out. */
export function resolveInside(root: string, written: string): string {
  const path = realPath(resolve(root, written));
  if (!isInside(path, realPath(root))) {
    throw new UserError(`The path "${written}" leads outside its marketplace or repository. Ask its author to fix it.`);
  }
  if (!existsSync(path))
    throw new UserError(`The path "${written}" does not exist in its source. Ask its author to fix it.`);
  return path;
}

/**
 * Copies a plugin. Links within it stay links, links to elsewhere in `outer` become copies, and all others are dropped.
 * `from` and `outer` are real paths. The digest changes whenever the copy would.
 */
export function copyTree(
  from: string,
  to: string,
  outer: string,
  limits: Limits,
): { digest: string; dropped: string[] } {
  const hash = new Bun.CryptoHasher("sha256");
  const dropped: string[] = [];
  let files = 0;
  let bytes = 0;

  function copyFolder(source: string, destination: string, ancestors: string[]): void {
    mkdirSync(destination, { recursive: true });
    for (const name of readdirSync(source).sort()) {
      if (name !== ".git") copyEntry(join(source, name), join(destination, name), [...ancestors, source]);
    }
  }

  function copyEntry(path: string, destination: string, ancestors: string[]): void {
    const name = relative(to, destination);
    const target = realPath(path);
    const reachable =
      existsSync(path) && isInside(target, outer) && !relative(outer, target).split("/").includes(".git");
    if (++files > limits.pluginMaxFiles) throw tooLarge(`${limits.pluginMaxFiles} files`, "pluginMaxFiles");
    if (!reachable) return void dropped.push(name);
    if (target !== path && isInside(target, from)) {
      const link = relative(dirname(destination), join(to, relative(from, target))) || ".";
      hash.update(`${name}\0link\0${link}\0`);
      return void symlinkSync(link, destination);
    }
    const stats = statSync(target);
    if (stats.isDirectory() && !ancestors.some((folder) => isInside(folder, target))) {
      return void copyFolder(target, destination, ancestors);
    }
    if (!stats.isFile()) return void dropped.push(name);
    bytes += stats.size;
    if (bytes > limits.pluginMaxBytes) throw tooLarge(`${limits.pluginMaxBytes} bytes`, "pluginMaxBytes");
    const content = readFileSync(target);
    const mode = stats.mode & 0o111 ? 0o755 : 0o644;
    hash.update(`${name}\0${mode}\0${content.length}\0`).update(content);
    writeFileSync(destination, content, { mode, flag: "wx" });
  }

  if (!statSync(from).isDirectory())
    throw new UserError(`${from} is not a folder, so it is no plugin. Fix its source.`);
  copyFolder(from, to, []);
  return { digest: hash.digest("hex"), dropped };
}

function tooLarge(amount: string, limit: string): UserError {
  return new UserError(`The plugin has more than ${amount}. Raise the limit ${limit} to install it.`);
}
