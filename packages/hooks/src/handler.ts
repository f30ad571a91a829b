import { type JsonObject, lazy, type PluginOrigin } from "@rein/core";
import * as z from "zod";

/** A hook that lives in a client's process. It answers with the JSON that a command would print. */
export type HookCallback = (input: JsonObject, signal: AbortSignal) => Promise<unknown>;

export const handlerSchema = lazy(() => {
  const common = z.object({
    if: z.string().optional(),
    /** Seconds. */
    timeout: z.number().positive().optional(),
    statusMessage: z.string().optional(),
    once: z.boolean().optional(),
    onFailure: z.enum(["continue", "block"]).optional(),
  });
  return z.discriminatedUnion("type", [
    common.extend({
      type: z.literal("command"),
      command: z.string().min(1),
      args: z.array(z.string()).optional(),
      async: z.boolean().optional(),
      asyncRewake: z.boolean().optional(),
    }),
    common.extend({
      type: z.literal("http"),
      url: z.url({ protocol: /^https?$/ }),
      headers: z.record(z.string(), z.string()).optional(),
      allowedEnvVars: z.array(z.string()).optional(),
    }),
    common.extend({
      type: z.enum(["prompt", "agent"]),
      prompt: z.string().min(1),
      model: z.string().optional(),
      continueOnBlock: z.boolean().optional(),
    }),
    common.extend({
      type: z.literal("mcp_tool"),
      server: z.string(),
      tool: z.string(),
      input: z.record(z.string(), z.unknown()).optional(),
    }),
    common.extend({
      type: z.literal("callback"),
      call: z.custom<HookCallback>((value) => typeof value === "function"),
    }),
  ]);
});

export type Handler = z.infer<ReturnType<typeof handlerSchema>>;
export type HandlerOf<Type extends Handler["type"]> = Handler & { type: Type };

export interface Hook {
  event: string;
  matcher?: string;
  matches(value: string): boolean;
  handler: Handler;
  /** The file or skill that it came from. */
  source: string;
  plugin?: PluginOrigin;
}

/** How one handler ended, in the terms of a command. `failure` means that it gave no answer at all. */
export interface RawResult {
  exitCode?: number;
  stdout: string;
  stderr: string;
  failure?: string;
  /** It was not started, because it is no longer trusted. */
  withheld?: boolean;
}

export function nameOf({ handler }: Hook): string {
  switch (handler.type) {
    case "command":
      return [handler.command, ...(handler.args ?? [])].join(" ");
    case "http":
      return `POST ${handler.url}`;
    case "mcp_tool":
      return `${handler.server}: ${handler.tool}`;
    case "callback":
      return "a client's callback";
    default:
      return `${handler.type}: ${handler.prompt}`;
  }
}
