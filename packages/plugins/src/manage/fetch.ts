import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { limitBody, messageOf, oneLine, UserError } from "@rein/core";
import { type Config, runGit } from "@rein/settings";

const PACKAGE_NAME = /^(@[\w][\w.-]*\/)?\w[\w.-]*$/;
/** A range or a tag. Anything with `:` or `/` would make npm build from a repository, which runs its scripts. */
const PACKAGE_VERSION = /^[\w^~<>=*][\w.^~<>=*|+ -]*$/;
export const GITHUB_REPOSITORY = /^\w[\w-]*\/[\w.-]+$/;

export function repositoryUrl(written: string): string {
  return GITHUB_REPOSITORY.test(written) ? `https://github.com/${written.replace(/\.git$/, "")}.git` : written;
}

export function withoutCredentials(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]*@/g, "$1");
}

/** Checks out one commit into `directory`, and gives its id. A `sha` outranks a `ref`. */
export async function fetchGit(
  config: Config,
  { url, ref, sha }: { url: string; ref?: string; sha?: string },
  directory: string,
): Promise<string> {
  if (sha !== undefined && !/^[0-9a-f]{40}$/i.test(sha)) {
    throw new UserError(`"${sha}" is not a whole commit id. Pin all 40 characters.`);
  }
  if (url.startsWith("-") || (ref && !/^[^-+:\s][^:\s]*$/.test(ref))) {
    throw new UserError(`"${url}" at "${ref ?? "HEAD"}" is not a git address and ref. Fix the source.`);
  }
  const fail = (cause: string): UserError =>
    new UserError(
      withoutCredentials(
        `Cannot fetch ${sha ?? ref ?? "HEAD"} of ${url}: ${cause}. Check the address and your access to it.`,
      ),
    );
  const git = async (...args: string[]): Promise<string> => {
    const signal = AbortSignal.timeout(config.limits.pluginFetchTimeoutMs);
    const { exitCode, stdout, stderr } = await runGit(config, args, { cwd: directory, signal });
    if (exitCode !== 0) throw fail(signal.aborted ? "it took longer than pluginFetchTimeoutMs" : oneLine(stderr, 300));
    return stdout.trim();
  };
  mkdirSync(directory, { recursive: true });
  await git("init", "--quiet", "--template=");
  await git("fetch", "--quiet", "--depth=1", "--", url, sha ?? ref ?? "HEAD").catch((error) => {
    // Some servers give out no commit by its id, but only whole branches.
    if (!sha) throw error;
    return git("fetch", "--quiet", "--tags", "--", url, "+refs/heads/*:refs/remotes/origin/*");
  });
  await git("checkout", "--quiet", "--detach", `${sha ?? "FETCH_HEAD"}^{commit}`);
  const commit = await git("rev-parse", "HEAD");
  if (sha && commit !== sha.toLowerCase()) throw fail(`it gave the commit ${commit} instead`);
  return commit;
}

/** Downloads with the user's own npm, which knows their registry and checks integrity. Gives the package's folder. */
export async function fetchNpm(
  config: Config,
  { package: name, version = "latest", registry }: { package: string; version?: string; registry?: string },
  directory: string,
): Promise<string> {
  if (!PACKAGE_NAME.test(name) || !PACKAGE_VERSION.test(version)) {
    throw new UserError(`"${name}@${version}" is not an npm package and version. Fix the source.`);
  }
  const unpacked = join(directory, "unpacked");
  mkdirSync(unpacked, { recursive: true });
  const flags = ["--ignore-scripts", "--no-update-notifier", ...(registry ? [`--registry=${registry}`] : [])];
  await runProgram(config, ["npm", "pack", ...flags, `${name}@${version}`], directory);
  const tarball = readdirSync(directory).find((file) => file.endsWith(".tgz"));
  if (!tarball) throw new UserError(`npm gave no archive for ${name}. Try \`npm pack ${name}\`.`);
  await new Bun.Archive(readFileSync(join(directory, tarball))).extract(unpacked);
  const [top = ""] = readdirSync(unpacked);
  return existsSync(join(unpacked, "package")) ? join(unpacked, "package") : join(unpacked, top);
}

/** The command that installs a plugin's locked dependencies, if it has any. */
export function dependencyCommand(root: string): string[] | undefined {
  const has = (file: string): boolean => existsSync(join(root, file));
  if (!has("package.json")) return undefined;
  if (has("package-lock.json")) return ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-update-notifier"];
  return has("bun.lock") || has("bun.lockb") ? ["bun", "install", "--frozen-lockfile", "--ignore-scripts"] : undefined;
}

export async function runProgram({ env, limits }: Config, [name = "", ...args]: string[], cwd: string): Promise<void> {
  const program = Bun.which(name, { PATH: env.PATH ?? "" });
  if (!program) throw new UserError(`${name} was not found. Install it, or add its folder to PATH.`);
  const child = Bun.spawn([program, ...args], {
    cwd,
    env,
    timeout: limits.pluginFetchTimeoutMs,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const [errors, exitCode] = await Promise.all([new Response(child.stderr).text(), child.exited]);
  if (exitCode === 0) return;
  throw new UserError(
    withoutCredentials(`\`${name} ${args.join(" ")}\` failed: ${oneLine(errors, 400) || "it took too long"}`),
  );
}

export async function fetchText({ limits }: Config, url: string, headers?: Record<string, string>): Promise<string> {
  try {
    const response = await fetch(url, { headers, signal: AbortSignal.timeout(limits.pluginFetchTimeoutMs) });
    if (!response.ok) throw new Error(`status ${response.status}`);
    return await limitBody(response).text();
  } catch (error) {
    throw new UserError(
      withoutCredentials(
        `Cannot fetch ${url}: ${messageOf(error)}. Check it; a git repository's address ends in .git.`,
      ),
    );
  }
}
