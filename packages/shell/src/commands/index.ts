import type { Command } from "commander";

type Loader = () => Promise<{ register(program: Command): void }>;

const plugin: Loader = () => import("./plugin.ts");

export const subcommands: Record<string, Loader> = {
  auth: () => import("./auth.ts"),
  models: () => import("./models.ts"),
  trust: () => import("./trust.ts"),
  permissions: () => import("./permissions.ts"),
  hooks: () => import("./hooks.ts"),
  plugin,
  plugins: plugin,
  mcp: () => import("./mcp.ts"),
  acp: () => import("./acp.ts"),
  limits: () => import("./limits.ts"),
  tokens: () => import("./tokens.ts"),
  doctor: () => import("./doctor.ts"),
  install: () => import("./install.ts"),
  update: () => import("./update.ts"),
  completion: () => import("./completion.ts"),
  licenses: () => import("./licenses.ts"),
};
