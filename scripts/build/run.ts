/** A failure whose message says all that the person building needs; it is shown without a stack trace. */
export class BuildError extends Error {}

/** Runs a command, and shows its output only if it fails. */
export async function run(command: string[], cwd: string): Promise<string> {
  const child = Bun.spawn(command, { cwd, stdin: "ignore", stdout: "pipe", stderr: "pipe" });
  const [output, errors, status] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (status !== 0) throw new BuildError(`${output}${errors}\nFailed with status ${status}: ${command.join(" ")}`);
  return output;
}
