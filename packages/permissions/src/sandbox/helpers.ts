import { mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import seccompHelper from "@anthropic-ai/sandbox-runtime/vendor/seccomp/x64/apply-seccomp" with { type: "file" };
import { UserError } from "@rein/core";
import { type Config, ensurePrivateDirectory, realPath } from "@rein/settings";
import socatScript from "./socat.sh" with { type: "text" };

/** The programs and folders of one run's sandbox. */
export interface Helpers {
  /** Commands can read it, and never write it. */
  directory: string;
  /** The commands' TMPDIR. */
  temporary: string;
  bwrap: string;
  socat: string;
  seccomp: string;
  remove(): void;
}

export function installHelpers({ env, paths }: Config): Helpers {
  const [bwrap, socat] = ["bwrap", "socat"].map((name) => Bun.which(name, { PATH: env.PATH ?? "" }));
  if (!bwrap || !socat) {
    const missing = [bwrap ? [] : "bubblewrap", socat ? [] : "socat"].flat();
    throw new UserError(`Install ${missing.join(" and ")}, for example with: sudo apt install ${missing.join(" ")}`);
  }
  ensurePrivateDirectory(paths.cache);
  const directory = realPath(mkdtempSync(join(paths.cache, "sandbox-")));
  const temporary = realPath(mkdtempSync(join(env.TMPDIR || "/tmp", "rein-sandbox-")));
  writeFileSync(join(directory, "apply-seccomp"), readFileSync(seccompHelper), { mode: 0o700 });
  writeFileSync(join(directory, "socat"), socatScript, { mode: 0o700 });
  symlinkSync(socat, join(directory, "system-socat"));
  return {
    directory,
    temporary,
    bwrap,
    socat: join(directory, "socat"),
    seccomp: join(directory, "apply-seccomp"),
    remove() {
      for (const path of [directory, temporary]) Bun.spawnSync(["rm", "-rf", "--", path], { stderr: "ignore" });
    },
  };
}
