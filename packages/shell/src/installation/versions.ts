import {
  accessSync,
  chmodSync,
  constants,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { messageOf, UserError } from "@rein/core";
import { type Environment, statIfPresent, withFileLock } from "@rein/settings";
import { isIntact, sha256 } from "@rein/settings/seal";

/** The installed executables: `versions/NAME/rein`, with the links `current` and `previous` beside that folder. */
export class Versions {
  readonly root: string;
  readonly executable: string;

  constructor(home: string, env: Environment) {
    this.root = join(env.XDG_DATA_HOME || join(home, ".local", "share"), "rein");
    this.executable = join(this.root, "current", "rein");
  }

  linked(link: "current" | "previous"): string | undefined {
    const path = join(this.root, link);
    return statIfPresent(path) && basename(readlinkSync(path));
  }

  /** Stores what `fetchTo` writes and, once it is shown to be a working rein, makes it current. Gives its name. */
  async add(fetchTo: (path: string) => Promise<unknown>): Promise<string> {
    const versions = join(this.root, "versions");
    mkdirSync(versions, { recursive: true });
    const staging = mkdtempSync(join(this.root, ".incoming-"));
    try {
      const file = join(staging, "rein");
      await fetchTo(file);
      const name = `${await versionOf(file)}-${(await sha256(Bun.file(file))).slice(0, 8)}`;
      await withFileLock(join(this.root, "current"), () => {
        mkdirSync(join(versions, name), { recursive: true });
        renameSync(file, join(versions, name, "rein"));
        this.switchTo(name);
        for (const old of readdirSync(versions)) {
          if (old !== name && old !== this.linked("previous")) rmSync(join(versions, old), { recursive: true });
        }
      });
      return name;
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
  }

  async rollBack(): Promise<string> {
    if (!this.linked("previous")) throw new UserError("There is no earlier version. One is kept after each update.");
    await versionOf(join(this.root, "previous", "rein"));
    return withFileLock(join(this.root, "current"), () => {
      const name = this.linked("previous") ?? "";
      this.switchTo(name);
      return name;
    });
  }

  /** Installs the running executable as the command `path`. Another file there stays unless `force` is set. */
  async install(path: string, force: boolean): Promise<string> {
    try {
      mkdirSync(dirname(path), { recursive: true });
      accessSync(dirname(path), constants.W_OK);
    } catch (error) {
      throw new UserError(`Cannot write to ${dirname(path)} (${messageOf(error)}). Choose another --bin-dir.`);
    }
    const existing = lstatSync(path, { throwIfNoEntry: false });
    if (existing && !force && !(existing.isSymbolicLink() && readlinkSync(path) === this.executable)) {
      throw new UserError(`${path} already exists. Pass --force to replace it, or choose another --bin-dir.`);
    }
    const name = await this.add((file) => copyFile(process.execPath, file));
    swapLink(path, this.executable);
    return name;
  }

  private switchTo(name: string): void {
    const current = this.linked("current");
    if (current === name) return;
    swapLink(join(this.root, "current"), join("versions", name));
    if (current) swapLink(join(this.root, "previous"), join("versions", current));
  }
}

function swapLink(path: string, target: string): void {
  symlinkSync(target, `${path}.${process.pid}`);
  renameSync(`${path}.${process.pid}`, path);
}

async function versionOf(file: string): Promise<string> {
  if (!(await isIntact(file)))
    throw new UserError("That version is not a rein executable as built. Nothing was changed; download it again.");
  chmodSync(file, 0o755);
  try {
    const printed = Bun.spawnSync([file, "--version"], { env: {} }).stdout.toString();
    const version = /^(\d[\w.+-]*) \(rein\)/.exec(printed)?.[1];
    if (version) return version;
    throw new Error("it prints no version");
  } catch (error) {
    throw new UserError(`That executable does not run here (${messageOf(error)}). Nothing was changed.`);
  }
}
