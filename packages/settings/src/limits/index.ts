import { agentsLimits } from "./agents.ts";
import { contextLimits } from "./context.ts";
import { filesLimits } from "./files.ts";
import { hooksLimits } from "./hooks.ts";
import { inputLimits } from "./input.ts";
import type { Limit } from "./limit.ts";
import { mcpLimits } from "./mcp.ts";
import { permissionsLimits } from "./permissions.ts";
import { pluginsLimits } from "./plugins.ts";
import { promptLimits } from "./prompt.ts";
import { providersLimits } from "./providers.ts";
import { shellLimits } from "./shell.ts";
import { terminalLimits } from "./terminal.ts";
import { webLimits } from "./web.ts";

const table = {
  ...filesLimits,
  ...shellLimits,
  ...webLimits,
  ...contextLimits,
  ...promptLimits,
  ...providersLimits,
  ...hooksLimits,
  ...permissionsLimits,
  ...mcpLimits,
  ...pluginsLimits,
  ...agentsLimits,
  ...terminalLimits,
  ...inputLimits,
};

export type LimitName = keyof typeof table;
export type Limits = Record<LimitName, number>;

/** Every tunable number. */
export const limitTable: Record<LimitName, Limit> = table;
