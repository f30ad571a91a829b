import { endsWithin, oneLine, printable } from "@rein/core";
import type { Config } from "@rein/settings";
import { headerValue, setupError } from "./http.ts";

/** Every key that a helper has printed, for masking. */
export const helperKeys = new Set<string>();

/** The `apiKeyHelper` command. Requests made at the same time share one run. */
export class KeyHelper {
  readonly #command: string;
  readonly #config: Config;
  #key?: Promise<string>;
  #expiresAt = 0;

  constructor(command: string, config: Config) {
    this.#command = command;
    this.#config = config;
  }

  key(): Promise<string> {
    if (this.#key && Date.now() < this.#expiresAt) return this.#key;
    this.#expiresAt = Date.now() + this.#config.limits.apiKeyHelperTtlMs;
    this.#key = this.#run();
    this.#key.catch(() => this.forget());
    return this.#key;
  }

  forget(): void {
    this.#key = undefined;
  }

  async #run(): Promise<string> {
    const { cwd, privateEnv: env, limits } = this.#config;
    const child = Bun.spawn(["/bin/sh", "-c", this.#command], { cwd, env, stderr: "pipe", maxBuffer: 1 << 20 });
    const output = Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    if (!(await endsWithin(output, limits.apiKeyHelperTimeoutMs))) {
      child.kill("SIGKILL");
      throw helperError(`did not finish in ${limits.apiKeyHelperTimeoutMs} ms`);
    }
    const [stdout, stderr, status] = await output;
    if (status !== 0)
      throw helperError(`exited with status ${status} (${oneLine(printable(stderr), 300) || "no message"})`);
    if (stdout.trim() === "") throw helperError("printed no key");
    const key = headerValue(stdout, "The output of apiKeyHelper");
    helperKeys.add(key);
    return key;
  }
}

function helperError(what: string): Error {
  return setupError(`apiKeyHelper ${what}. Run the command yourself to see why, or remove it from your settings.`);
}
