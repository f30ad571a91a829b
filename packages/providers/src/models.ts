import { type ModelInfo, type Models, UserError } from "@rein/core";
import type { Config } from "@rein/settings";
import { applyNetworkSettings } from "./http.ts";
import { isAllowed, type Route, route } from "./names.ts";
import { requireAllowedProvider } from "./policy.ts";
import { profilesPath } from "./profiles.ts";
import type { ModelFacts, ModelsOptions } from "./provider.ts";
import { streamWithRetries, type Target } from "./retries.ts";
import { findSites, type Sites } from "./sites.ts";

interface Setup {
  env: Config["env"];
  profiles: string | undefined;
  sites: Sites;
  targets: Map<string, Target>;
}

export function createModels(config: Config, options: ModelsOptions): Models {
  let setup: Setup | undefined;

  /** Starts afresh after a change of settings or a login. */
  function current(): Setup {
    const profiles = config.texts.read(profilesPath(config));
    if (setup?.env === config.env && setup.profiles === profiles) return setup;
    applyNetworkSettings(config);
    setup = { env: config.env, profiles, sites: findSites(config, options), targets: new Map() };
    return setup;
  }

  async function targetOf(name: string | undefined, beside?: ModelInfo): Promise<Target> {
    const { sites, targets } = current();
    const found = route(sites, name, beside);
    if (!isAllowed(found)) {
      const substitute = beside?.id ?? (name ? undefined : config.settings.availableModels?.[0]);
      if (substitute) return targetOf(substitute);
      throw new UserError(
        `"availableModels" or "deniedModels" in settings rules out ${found.id}. Choose another model.`,
      );
    }
    const target = targets.get(found.id) ?? (await describe(found));
    targets.set(found.id, target);
    return target;
  }

  return {
    resolve: async (name?: string, beside?: ModelInfo) => (await targetOf(name, beside)).model,
    stream(request, signal) {
      const { model } = request;
      // A flag is typed for this run. The setting may have been written for another provider.
      const fallbacks = options.fallbackModels?.length
        ? options.fallbackModels.map((name) => ({ name }))
        : [config.settings.fallbackModel ?? []].flat().map((name) => ({ name, beside: model }));
      const first = current().targets.get(model.id) ?? targetOf(model.id);
      return streamWithRetries(request, { first, fallbacks, lookUp: targetOf, limits: config.limits }, signal);
    },
  };
}

async function describe({ site, name, id }: Route): Promise<Target> {
  requireAllowedProvider(site);
  let facts: ModelFacts;
  try {
    facts = await site.definition.describe(name, site.context);
  } catch (thrown) {
    if (thrown instanceof UserError) throw thrown;
    const { diagnose } = await import("./failure.ts");
    throw new UserError(diagnose(thrown, { site, model: name, reached: false }).error.message);
  }
  const {
    wireName: _wireName,
    acceptsImages: _acceptsImages,
    longPrompt: _longPrompt,
    truncates: _truncates,
    ...info
  } = facts;
  return { site, facts, model: { id, provider: site.definition.name, ...info } };
}
