import { homedir } from "node:os";
import { UserError } from "@rein/core";
import { type Command, Option } from "commander";
import { downloadRelease } from "../installation/download.ts";
import { Versions } from "../installation/versions.ts";
import { writeLine } from "../output.ts";

export function register(program: Command): void {
  program
    .command("update")
    .description("Replace the installed executable; rein never does so by itself")
    .option("--from <url-or-path>", "a release's executable, or its folder")
    .option("--sha256 <checksum>", "the executable's checksum (default: from SHA256SUMS beside it)")
    .addOption(new Option("--rollback", "go back to the version before").conflicts("from"))
    .action(
      async ({ from, sha256, rollback }: { from?: string; sha256?: string; rollback?: boolean }): Promise<void> => {
        const versions = new Versions(homedir(), process.env);
        const before = versions.linked("current");
        if (!before) throw new UserError("There is no installation to update. Run `rein install` first.");
        if (rollback) return writeLine(`Went back to rein ${await versions.rollBack()}.`);
        if (!from) throw new UserError("Say where the new version is, with --from and a URL or a path.");
        const name = await versions.add((path) => downloadRelease(from, sha256, path));
        if (name === before) return writeLine(`rein ${name} is already the current version.`);
        writeLine(`Updated to rein ${name}. To undo this: rein update --rollback`);
      },
    );
}
