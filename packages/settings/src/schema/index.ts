import * as z from "zod";
import { contextKeys } from "./context.ts";
import { generalKeys } from "./general.ts";
import { hooksKeys } from "./hooks.ts";
import { mcpKeys } from "./mcp.ts";
import { permissionsKeys } from "./permissions.ts";
import { pluginsKeys } from "./plugins.ts";
import { providersKeys } from "./providers.ts";
import { sandboxKeys } from "./sandbox.ts";
import { terminalKeys } from "./terminal.ts";

/** Unknown keys are kept, as the files are shared with other programs and versions. */
export const settingsSchema = z.looseObject({
  ...generalKeys,
  ...permissionsKeys,
  ...sandboxKeys,
  ...hooksKeys,
  ...mcpKeys,
  ...pluginsKeys,
  ...providersKeys,
  ...contextKeys,
  ...terminalKeys,
});

export type Settings = z.output<typeof settingsSchema>;
