import { dispatch } from "./dispatch.ts";
import { hook } from "./hook.ts";
import { sandbox } from "./sandbox.ts";
import type { Overhead } from "./table.ts";

export const overheads: Record<string, Overhead[]> = { hook: [hook], sandbox, dispatch };
