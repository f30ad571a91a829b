import type { Awaitable, Session } from "@rein/core";
import type { ShellHost } from "@rein/tools/shell/host";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface SandboxFeature extends Feature, Pick<ShellHost, "confinerFor"> {
  readonly enabled: boolean;
  /** Whether this command will run confined. */
  covers(command: string, session: Session): Awaitable<boolean>;
}

export function sandboxFeature(_runtime: Runtime): SandboxFeature {
  return { enabled: false, covers: () => false, confinerFor: async () => undefined };
}
