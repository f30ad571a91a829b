import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode, messageOf, UserError } from "@rein/core";
import { ensurePrivateDirectory } from "@rein/settings";

/** Writes each body to the next free `NNNN.json`. Credentials travel in headers, which are not written. */
export function requestDumper(directory: string): (body: string) => void {
  let count = 0;
  const explaining = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      throw new UserError(`Cannot write to ${directory}: ${messageOf(error)}. Give --dump-requests another folder.`);
    }
  };
  const write = (body: string): void => {
    try {
      writeFileSync(join(directory, `${String(++count).padStart(4, "0")}.json`), body, { flag: "wx", mode: 0o600 });
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
      write(body);
    }
  };
  explaining(() => {
    ensurePrivateDirectory(directory);
    for (const name of readdirSync(directory))
      count = Math.max(count, Number(/^(\d{4,9})\.json$/.exec(name)?.[1] ?? 0));
  });
  return (body) => explaining(() => write(body));
}
