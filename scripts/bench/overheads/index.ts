import { dispatch } from "./dispatch.ts";
import { hook } from "./hook.ts";
import { pluginStart } from "./plugin-start.ts";
import { sandbox } from "./sandbox.ts";
import type { Overhead } from "./table.ts";

export const overheads: Record<string, Overhead[]> = { hook: [hook], sandbox, dispatch, "plugin-start": [pluginStart] };
