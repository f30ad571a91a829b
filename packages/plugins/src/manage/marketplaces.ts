import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { type JsonObject, UserError } from "@rein/core";
import { type Config, isInside, isJsonObject, readJsonFile } from "@rein/settings";
import * as z from "zod";
import { nameSchema } from "../manifest.ts";
import { claudeRoot, ownRoot } from "../places.ts";
import { requireAllowedMarketplace } from "../policy.ts";
import { type KnownMarketplace, marketplaceFile, readKnownMarketplaces } from "../state.ts";
import { BUILT_IN_MARKETPLACE } from "./built-in.ts";
import { describeSource, fetchMarketplace, type MarketplaceSource, readMarketplaceSource } from "./sources.ts";
import { publish, updateState, withStaging } from "./store.ts";

const RESERVED = [BUILT_IN_MARKETPLACE.name, "builtin", "inline", "skills-dir"];

const listingSchema = z.object({
  name: nameSchema,
  metadata: z.object({ pluginRoot: z.string().optional() }).optional(),
  renames: z.record(z.string(), z.string().nullable()).optional(),
  // An entry is checked when it is installed, so that a bad one leaves its neighbours.
  plugins: z.array(z.unknown()),
});

export type Listing = z.output<typeof listingSchema>;

export interface Marketplace extends Partial<KnownMarketplace> {
  name: string;
  /** One that is only declared in settings has not been fetched. */
  keptBy: "built-in" | "rein" | "claude-code" | "settings";
}

export function listMarketplaces(config: Config): Marketplace[] {
  const { extraKnownMarketplaces, additionalMarketplaces } = config.settings;
  const known = (root: string, keptBy: Marketplace["keptBy"]): Marketplace[] =>
    [...readKnownMarketplaces(root)].map(([name, record]) => ({ ...record, name, keptBy }));
  const declared = Object.entries({ ...additionalMarketplaces, ...extraKnownMarketplaces });
  const all: Marketplace[] = [
    { name: BUILT_IN_MARKETPLACE.name, keptBy: "built-in", source: { source: "built-in" } },
    ...known(ownRoot(config), "rein"),
    ...known(claudeRoot(config), "claude-code"),
    ...declared.map(([name, { source }]): Marketplace => ({ name, source, keptBy: "settings" })),
  ];
  return all.filter((one, index) => all.findIndex(({ name }) => name === one.name) === index);
}

export function findMarketplace(config: Config, name: string): Marketplace {
  const found = listMarketplaces(config).find((one) => one.name === name);
  if (found) return found;
  const withheld = config.trust.pending.some(({ kind }) => kind.endsWith("Marketplaces"));
  const advice = withheld
    ? "If this project declares it, run `rein trust`."
    : "Add it with `rein plugin marketplace add SOURCE`.";
  throw new UserError(`There is no marketplace named ${name}. ${advice}`);
}

export function readListing(location: string): Listing {
  const path = marketplaceFile(location);
  const listing = readJsonFile(path, listingSchema);
  if (listing) return listing;
  throw new UserError(`${path} does not exist, so this is not a marketplace. For a lone plugin, use --plugin-dir.`);
}

/** Undefined for a marketplace that has not been fetched. */
export function listingOf({ keptBy, installLocation }: Marketplace): Listing | undefined {
  if (keptBy === "built-in") return BUILT_IN_MARKETPLACE;
  return installLocation ? readListing(installLocation) : undefined;
}

export function entriesOf(listing: Listing | undefined): JsonObject[] {
  return listing?.plugins.filter(isJsonObject) ?? [];
}

/** Fetches a marketplace into rein's folder, and records it under `knownAs` or else the name that it gives itself. */
export function saveMarketplace(config: Config, source: MarketplaceSource, knownAs?: string): Promise<Marketplace> {
  requireAllowedMarketplace(config, knownAs ?? describeSource(source), () => source);
  return withStaging(config, async (staging) => {
    const copy = join(staging, "copy");
    mkdirSync(copy);
    const location = await fetchMarketplace(config, source, copy);
    const listing = readListing(location);
    const name = knownAs ?? listing.name;
    if (RESERVED.includes(name) || !nameSchema.safeParse(name).success) {
      throw new UserError(`A marketplace cannot be named "${name}". Give it another name.`);
    }
    return updateState(config, ({ marketplaces }) => {
      const existing = marketplaces.get(name)?.source;
      if (existing && !Bun.deepEquals(existing, source)) {
        throw new UserError(
          `The marketplace ${name} already comes from ${describeSource(existing)}. Remove it first with \`rein plugin marketplace remove ${name}\`.`,
        );
      }
      const installLocation = isInside(location, copy)
        ? join(publish(config, copy, `marketplaces/${name}`, "copy"), relative(copy, location))
        : location;
      const record = { source, installLocation, lastUpdated: new Date().toISOString() };
      marketplaces.set(name, record);
      return { ...record, name, keptBy: "rein" };
    });
  });
}

/** Fetches it again. Claude Code's copy is left as it is, and rein keeps its own from then on. */
export async function refreshMarketplace(config: Config, marketplace: Marketplace): Promise<Marketplace> {
  const { name, keptBy, source } = marketplace;
  return keptBy === "built-in" ? marketplace : saveMarketplace(config, readMarketplaceSource(source, name), name);
}
