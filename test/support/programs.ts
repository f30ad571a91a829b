/** Where the binary under test finds programs, whatever the PATH of whoever runs the tests. */
export const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin";

/** What the kernel may refuse even with the programs installed, as in many containers: a trial of each. */
const ABILITIES: Record<string, string[]> = {
  sandbox: ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"],
  tmpfs: ["unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "none", "/tmp"],
  tracing: ["strace", "-o", "/dev/null", "true"],
};

export function systemProgram(name: string): string | undefined {
  return Bun.which(name, { PATH: SYSTEM_PATH }) ?? undefined;
}

/**
 * For `test.skipIf`: whether a program, or one of the abilities above, is missing here.
 * CI installs every program, so a missing one is a failure there.
 */
export function lacks(...needs: string[]): boolean {
  return needs.some((need) => {
    const trial = ABILITIES[need];
    const program = trial?.[0] ?? need;
    if (systemProgram(program)) return trial ? !Bun.spawnSync(trial, { env: { PATH: SYSTEM_PATH } }).success : false;
    if (process.env.CI === "true") throw new Error(`${program} is not installed. Run scripts/test-programs --sudo.`);
    return true;
  });
}
