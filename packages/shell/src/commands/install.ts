import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { Versions } from "../installation/versions.ts";
import { writeLine } from "../output.ts";

export function register(program: Command): void {
  program
    .command("install")
    .description("Put this executable in a versioned folder, behind a link on your PATH")
    .option("--bin-dir <directory>", "where the link goes (default: ~/.local/bin)")
    .option("--force", "replace another file named rein there")
    .action(async ({ binDir = join(homedir(), ".local", "bin"), force = false }): Promise<void> => {
      const versions = new Versions(homedir(), process.env);
      const directory = resolve(binDir);
      const name = await versions.install(join(directory, "rein"), force);
      writeLine(`Installed rein ${name} as ${join(directory, "rein")}.`);
      if (!process.env.PATH?.split(":").includes(directory))
        writeLine(`Add ${directory} to your PATH to run it by name.`);
    });
}
