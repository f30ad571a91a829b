import { parseArgs } from "node:util";
import { UserError } from "@rein/core";
import { readHooks } from "@rein/hooks/read-hooks";
import {
  addMarketplace,
  marketplaces,
  removeMarketplace,
  updateMarketplaces,
} from "@rein/plugins/manage/marketplace-operations";
import * as operations from "@rein/plugins/manage/operations";
import type { Report } from "@rein/plugins/manage/report";
import { SCOPES } from "@rein/plugins/manage/uninstall";
import { splitArguments } from "@rein/plugins/skills/arguments";
import type { Config } from "@rein/settings";

const USAGE = `Use one of:
/plugin list [--available]
/plugin install|uninstall|enable|disable NAME [--scope user|project|local]
/plugin update [NAME]
/plugin validate PATH
/plugin marketplace add SOURCE | list | update [NAME] | remove NAME`;

const FLAGS = {
  scope: { type: "string", short: "s" },
  config: { type: "string", multiple: true },
  available: { type: "boolean" },
  strict: { type: "boolean" },
  yes: { type: "boolean", short: "y" },
  "keep-data": { type: "boolean" },
} as const;

/** `/plugin`, which does what `rein plugin` does. */
export async function runPluginCommand(config: Config, typed: string): Promise<Report> {
  const { values, positionals } = parseArgs({ args: splitArguments(typed), options: FLAGS, allowPositionals: true });
  const scope = SCOPES.find((known) => known === values.scope);
  const action = positionals.splice(0, positionals[0] === "marketplace" ? 2 : 1).join(" ") || "list";
  if (scope !== values.scope || positionals.length > 1) throw new UserError(USAGE);
  const options = { ...values, scope, keepData: values["keep-data"] };
  const [name] = positionals;

  if (action === "list") return operations.list(config, options);
  if (action === "update") return operations.update(config, name, options);
  if (action === "marketplace" || action === "marketplace list") return marketplaces(config);
  if (action === "marketplace update") return updateMarketplaces(config, name);
  if (!name) throw new UserError(USAGE);
  if (action === "install") return operations.install(config, name, options);
  if (action === "uninstall" || action === "remove") return operations.uninstall(config, name, options);
  if (action === "enable" || action === "disable")
    return operations.setEnabled(config, name, action === "enable", options);
  if (action === "validate") return operations.check(config, name, options, readHooks);
  if (action === "marketplace add") return addMarketplace(config, name, options);
  if (action === "marketplace remove") return removeMarketplace(config, name);
  throw new UserError(USAGE);
}
