import type { PluginServer } from "@rein/core";
import * as z from "zod";

const schema = z.object({
  command: z.string().min(1),
  args: z.array(z.string()).default([]),
  extensionToLanguage: z.record(z.string(), z.string()),
  transport: z.literal("stdio").optional(),
  env: z.record(z.string(), z.string()).default({}),
  initializationOptions: z.unknown().optional(),
  settings: z.unknown().optional(),
  workspaceFolder: z.string().optional(),
  startupTimeout: z.number().positive().optional(),
  shutdownTimeout: z.number().positive().optional(),
  restartOnCrash: z.boolean().default(true),
  maxRestarts: z.int().min(0).optional(),
  diagnostics: z.boolean().default(true),
});

/** One entry of a plugin's `.lsp.json`. */
export type Declaration = z.output<typeof schema> & { name: string };

export function readDeclarations(servers: readonly PluginServer[], warn: (text: string) => void): Declaration[] {
  return servers.flatMap(({ name: own, config, plugin }) => {
    const name = `${plugin.name}:${own}`;
    const { data, error } = schema.safeParse(config, { jitless: true });
    if (data) return [{ ...data, name, env: { ...plugin.env, ...data.env } }];
    const [issue] = error.issues;
    warn(
      `Skipped the language server ${name}: its "${issue?.path.join(".")}" is wrong (${issue?.message}). Fix it in ${plugin.root}.`,
    );
    return [];
  });
}

export function languageOf({ extensionToLanguage }: Declaration, path: string): string | undefined {
  const lower = path.toLowerCase();
  return Object.entries(extensionToLanguage).find(([extension]) => lower.endsWith(extension.toLowerCase()))?.[1];
}
