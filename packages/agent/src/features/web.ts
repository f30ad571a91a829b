import type { WebServices } from "@rein/tools/web/services";
import { webFetchTool } from "@rein/tools/web-fetch";
import { webSearchTool } from "@rein/tools/web-search";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export function webFeature({ config, secrets, models }: Runtime): Feature {
  const services: WebServices = {
    config,
    secrets,
    // Settings may rule the small model out.
    smallModel: (session) => models.resolve("haiku", session.model).catch(() => session.model),
  };
  const withoutSearch = [webFetchTool(services)];
  const withSearch = [...withoutSearch, webSearchTool(services)];
  return { tools: (session) => (session.model.supportsWebSearch ? withSearch : withoutSearch) };
}
