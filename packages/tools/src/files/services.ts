import type { Secrets, Session } from "@rein/core";
import type { Config } from "@rein/settings";

/** What the file tools need from the rest of rein. */
export interface FileServices {
  config: Pick<Config, "limits" | "paths" | "env">;
  secrets: Secrets;
  /** Hears of each change just before it is written. `before` is undefined for a new file. */
  beforeWrite(session: Session, path: string, before: Buffer | undefined, after: Buffer): void;
}
