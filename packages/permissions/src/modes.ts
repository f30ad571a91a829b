import { PERMISSION_MODES, type PermissionMode, UserError } from "@rein/core";
import type { Config } from "@rein/settings";

export interface ModeFlags {
  permissionMode?: string;
  allowBypass?: boolean;
}

const BYPASS = "bypassPermissions";
const NO_AUTO =
  "There is no auto mode, so this run uses default mode. Choose acceptEdits or --sandbox to be asked less.";

function parseMode(name: string): PermissionMode | undefined {
  return name === "manual" || name === "auto" ? "default" : PERMISSION_MODES.find((mode) => mode === name);
}

/** Which mode a run starts in, and which it may move to. */
export class Modes {
  readonly starting: PermissionMode;
  /** Bypass can be selected only in a run that was started with it in reach. */
  readonly #bypassOffered: boolean;

  constructor(
    private readonly config: Config,
    flags: ModeFlags,
    private readonly warn: (text: string) => void,
  ) {
    this.#bypassOffered = flags.allowBypass === true || flags.permissionMode === BYPASS;
    this.starting = flags.permissionMode ? this.select(flags.permissionMode) : this.#configured();
    this.#bypassOffered ||= this.starting === BYPASS;
  }

  /** The file that forbids bypass mode. */
  get bypassLock(): string | undefined {
    return this.config.layers.find(({ values }) => values.permissions?.disableBypassPermissionsMode === "disable")
      ?.path;
  }

  /** The order of Shift+Tab. */
  cycle(): PermissionMode[] {
    return ["default", "acceptEdits", "plan", ...(this.#bypassOffered && !this.bypassLock ? ([BYPASS] as const) : [])];
  }

  select(name: string): PermissionMode {
    const mode = parseMode(name);
    if (!mode)
      throw new UserError(`There is no permission mode "${name}". Use one of: ${PERMISSION_MODES.join(", ")}.`);
    if (name === "auto") this.warn(NO_AUTO);
    if (mode !== BYPASS) return mode;
    if (this.bypassLock) throw new UserError(`${BYPASS} mode is disabled by ${this.bypassLock}. Use another mode.`);
    if (this.#bypassOffered) return mode;
    throw new UserError(`${BYPASS} mode must be enabled at start. Restart with --allow-dangerously-skip-permissions.`);
  }

  #configured(): PermissionMode {
    const layer = this.config.layers.findLast(({ values }) => values.permissions?.defaultMode);
    const name = layer?.values.permissions?.defaultMode ?? "default";
    const mode = parseMode(name);
    if (name === "auto") this.warn(NO_AUTO);
    if (mode && !(mode === BYPASS && this.bypassLock)) return mode;
    const fault = mode ? `is disabled by ${this.bypassLock}` : `is not one of ${PERMISSION_MODES.join(", ")}`;
    this.warn(`defaultMode "${name}" in ${layer?.path} ${fault}. Using default mode.`);
    return "default";
  }
}
