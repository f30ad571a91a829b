import { type ModelInfo, UserError } from "@rein/core";
import { ALIASES, identifyClaude, isAlias } from "./catalogue.ts";
import type { Variables } from "./provider.ts";
import { credentialSourceOf, type Site, type Sites } from "./sites.ts";

export interface Route {
  site: Site;
  /** The name without the provider's prefix or an alias. */
  name: string;
  /** The name that leads here again. */
  id: string;
}

const SYNONYMS = new Map([
  ["best", "opus"],
  ["opusplan", "sonnet"],
]);

function defaultName({ claude, leading }: Sites): string {
  const { env, settings } = claude.context.config;
  const configured = env.ANTHROPIC_MODEL || settings.model;
  const wanted = configured === "default" ? undefined : configured;
  if (!leading?.model) return wanted || "opus";
  // Settings shared with Claude Code often name a Claude model, which this profile's server may not have.
  const usable = !leading.chosen && (wanted?.includes("/") || credentialSourceOf(claude));
  if (usable && wanted) return wanted;
  return leading.provider === claude.definition.name ? leading.model : `${leading.provider}/${leading.model}`;
}

/**
 * A Claude name without a prefix stays with the provider of `beside`. Plugins and settings written for Claude Code
 * are full of them, and they must not send a conversation anywhere new.
 */
export function route(sites: Sites, given: string | undefined, beside?: ModelInfo): Route {
  const trimmed = given?.trim();
  const name = !trimmed || trimmed === "default" ? defaultName(sites) : trimmed;
  const staysBeside = beside && (aliasIn(name) || /^claude-[^/]*$/i.test(name));
  const neighbour = staysBeside ? sites.named(beside.provider) : undefined;
  if (neighbour && !neighbour.definition.servesClaude) {
    const small = pinnedModel(name, neighbour.context.env);
    return route(sites, small?.startsWith(`${neighbour.definition.name}/`) ? small : beside?.id);
  }
  const [site, rest] = neighbour ? [neighbour, name] : split(sites, name);
  const pinned = site === sites.claude ? pinnedModel(rest, site.context.env) : undefined;
  const [finalSite, target] = pinned ? split(sites, pinned) : [site, rest];
  const expanded = finalSite.definition.servesClaude ? expandAlias(target) : target;
  const id = finalSite === sites.claude ? expanded : `${finalSite.definition.name}/${expanded}`;
  return { site: finalSite, name: expanded, id };
}

/** Applies `availableModels` and `deniedModels`, whose entries are ids or whole families. */
export function isAllowed({ site, id }: Route): boolean {
  const { availableModels, deniedModels } = site.context.config.settings;
  const canonical = identifyClaude(id)?.id;
  const covers = (entry: string): boolean => {
    const alias = aliasIn(entry);
    if (!alias) return entry === id || (canonical !== undefined && identifyClaude(entry)?.id === canonical);
    return canonical?.startsWith(`claude-${alias}-`) === true || pinnedModel(entry, site.context.env) === id;
  };
  return !deniedModels?.some(covers) && (!availableModels?.length || availableModels.some(covers));
}

function split(sites: Sites, name: string): [Site, string] {
  const slash = name.indexOf("/");
  if (slash === -1) return [sites.claude, name];
  const [prefix, rest] = [name.slice(0, slash), name.slice(slash + 1)];
  const site = sites.named(prefix);
  if (site && rest === "") throw new UserError(`"${name}" names no model. \`rein models\` lists them.`);
  const { definition, context } = sites.claude;
  const hasGateway = definition.name === "anthropic" && Boolean(context.env.ANTHROPIC_BASE_URL);
  if (!site) {
    // Gateways and Bedrock's ARNs have slashes of their own.
    if (hasGateway || definition.name !== "anthropic") return [sites.claude, name];
    const known = sites.all().map((each) => each.definition.name);
    throw new UserError(
      `No provider is named "${prefix}". Use ${known.join(", ")}, or add it to "providers" in settings.`,
    );
  }
  const meantForGateway =
    site === sites.claude ? !aliasIn(rest) : isNamedByClaudeVariable(name, context.env) && !credentialSourceOf(site);
  return hasGateway && meantForGateway ? [sites.claude, name] : [site, rest];
}

function isNamedByClaudeVariable(name: string, env: Variables): boolean {
  return Object.entries(env).some(([variable, value]) => value === name && /^ANTHROPIC_.*MODEL$/.test(variable));
}

function aliasIn(name: string): keyof typeof ALIASES | undefined {
  const bare = name.toLowerCase().replace(/\[1m\]$/, "");
  const alias = SYNONYMS.get(bare) ?? bare;
  return isAlias(alias) ? alias : undefined;
}

function pinnedModel(name: string, env: Variables): string | undefined {
  const alias = aliasIn(name);
  if (!alias) return undefined;
  const older = alias === "haiku" ? env.ANTHROPIC_SMALL_FAST_MODEL : undefined;
  const pinned = (env[`ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`] || older)?.trim();
  return pinned && /\[1m\]$/i.test(name) ? `${pinned.replace(/\[1m\]$/i, "")}[1m]` : pinned || undefined;
}

/** Every alias's own model has the long window, so its suffix can go. */
function expandAlias(name: string): string {
  const alias = aliasIn(name);
  return alias ? ALIASES[alias] : name;
}
