import { oneLine, UserError } from "@rein/core";
import type { Config, SettingSource } from "@rein/settings";
import { pluginsAmongSkills } from "../catalogue.ts";
import { findPlaces } from "../places.ts";
import { appliesHere, chooseInstallations, type Installation, splitId } from "../state.ts";
import { type Installed, type InstallOptions, installPlugin, saveEnabled, updatePlugin } from "./install.ts";
import { isNamed, listAvailable, listInstalled, matchInstallations } from "./inventory.ts";
import { findMarketplace, refreshMarketplace } from "./marketplaces.ts";
import { combine, failure, type Report } from "./report.ts";
import { readState } from "./store.ts";
import { remove, SCOPES } from "./uninstall.ts";
import { type HookChecker, validate } from "./validate.ts";

export interface OperationOptions extends InstallOptions {
  available?: boolean;
  keepData?: boolean;
  strict?: boolean;
}

const DESCRIPTION_CHARS = 100;

export async function install(config: Config, wanted: string, options: OperationOptions): Promise<Report> {
  const installed = await installPlugin(config, wanted, options);
  return { text: describeInstalled("Installed", installed), data: installed };
}

/** Without a name, updates every plugin that rein installed. One that fails leaves the others. */
export async function update(config: Config, wanted: string | undefined, options: OperationOptions): Promise<Report> {
  const own = ownInstallations(config, options.scope);
  const refreshed = new Set<string>();
  const reports: Report[] = [];
  const targets = wanted ? matchInstallations(own.some(isNamed(wanted)) ? own : effective(config), wanted) : own;
  for (const installation of targets) {
    const { marketplace = "" } = splitId(installation.id);
    const step = async (): Promise<Report> => {
      if (!refreshed.has(marketplace)) await refreshMarketplace(config, findMarketplace(config, marketplace));
      refreshed.add(marketplace);
      const data = await updatePlugin(config, installation, options);
      return { data, text: data.changed ? describeInstalled("Updated", data) : `${data.id} is up to date.` };
    };
    reports.push(await (wanted ? step() : step().catch((error) => failure(installation.id, error))));
  }
  return combine(reports, "rein has installed no plugins.");
}

export async function uninstall(
  config: Config,
  wanted: string,
  { scope, keepData }: OperationOptions,
): Promise<Report> {
  const own = ownInstallations(config, scope);
  const foreign = !own.some(isNamed(wanted)) && effective(config).find((one) => !one.own && isNamed(wanted)(one));
  if (foreign) {
    throw new UserError(
      `Claude Code installed ${foreign.id}, and rein leaves its files alone. Run \`rein plugin disable ${foreign.id}\`.`,
    );
  }
  const chosen = matchInstallations(own, wanted);
  const [{ id }] = chosen;
  await remove(config, chosen, keepData);
  const remaining = effective(config).find((one) => one.id === id);
  const note = remaining
    ? ` ${remaining.own ? `The ${remaining.scope} scope's` : "Claude Code's"} copy still applies.`
    : "";
  return { text: `Uninstalled ${id}.${note}`, data: { id } };
}

/** Without a name, switches every plugin. */
export async function setEnabled(
  config: Config,
  wanted: string | undefined,
  enabled: boolean,
  options: OperationOptions,
): Promise<Report> {
  const all = effective(config);
  const reports: Report[] = [];
  const amongSkills = wanted?.endsWith("@skills-dir") ? [findAmongSkills(config, wanted)] : undefined;
  for (const { id, scope: installedIn } of amongSkills ?? (wanted ? matchInstallations(all, wanted) : all)) {
    const scope = options.scope ?? SCOPES.find((known) => known === installedIn) ?? "user";
    await saveEnabled(config, scope, id, enabled);
    const decider = config.layers.findLast(({ values }) => values.enabledPlugins?.[id] !== undefined);
    const failed = (config.settings.enabledPlugins?.[id] === true) !== enabled;
    const text = failed
      ? `${id} stays ${enabled ? "disabled" : "enabled"}, as ${decider?.path} outranks the ${scope} settings. Change it there.`
      : `${enabled ? "Enabled" : "Disabled"} ${id}.`;
    reports.push({ text, failed, data: { id, scope, enabled: enabled !== failed } });
  }
  return combine(reports, "No plugins are installed.");
}

function findAmongSkills(config: Config, id: string): { id: string; scope: string } {
  const known = pluginsAmongSkills(config, findPlaces(config, {}));
  if (known.includes(id)) return { id, scope: "user" };
  throw new UserError(`No skills folder here holds ${id}. They hold: ${known.join(", ") || "no plugins"}.`);
}

export function list(config: Config, { available }: OperationOptions): Report {
  const warnings: string[] = [];
  const installed = listInstalled(config, (message) => warnings.push(message));
  const offered = available
    ? listAvailable(config, (message) => warnings.push(message)).filter((one) => !one.installed)
    : [];
  const lines = installed.flatMap(({ id, version, scope, enabled, installedBy, errors }) => [
    `${id} ${version ?? ""} (${scope}, ${enabled ? "enabled" : "disabled"}${installedBy === "rein" ? "" : ", installed by Claude Code"})`,
    ...errors.map((error) => `  ${error}`),
  ]);
  if (lines.length === 0)
    lines.push(`No plugins are installed.${available ? "" : " See `rein plugin list --available`."}`);
  if (available)
    lines.push(
      "",
      "Available:",
      ...offered.map(({ id, description = "" }) => `${id}  ${oneLine(description, DESCRIPTION_CHARS)}`),
    );
  return {
    text: [...lines, ...warnings].join("\n"),
    data: available ? { installed, available: offered } : installed,
    failed: warnings.length > 0,
  };
}

export function check(config: Config, path: string, { strict }: OperationOptions, checkHooks: HookChecker): Report {
  const problems = validate(config, path, checkHooks);
  const failed = problems.some(({ type }) => strict || type === "error");
  const lines = problems.map(({ type, message }) => `${type}: ${message}`);
  return {
    text: [...lines, `${path} is ${failed ? "not " : ""}valid.`].join("\n"),
    data: { valid: !failed, problems },
    failed,
  };
}

function effective(config: Config): Installation[] {
  return chooseInstallations(config, () => {});
}

function ownInstallations(config: Config, scope: SettingSource | undefined): Installation[] {
  return readState(config).installations.filter((one) => appliesHere(config, one) && (!scope || one.scope === scope));
}

export function describeRuns(runs: string[]): string {
  if (runs.length === 0) return "It has no hooks, servers, programs or shell commands.";
  return ["It can run code with your rights:", ...runs.map((line) => `  ${line}`)].join("\n");
}

function describeInstalled(verb: string, { id, version, scope, runs, notes }: Installed): string {
  return [`${verb} ${id} ${version} (${scope}).`, describeRuns(runs), ...notes].join("\n");
}
