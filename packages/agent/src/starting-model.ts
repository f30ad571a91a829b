import { type ModelInfo, messageOf, type Transcript, UserError } from "@rein/core";
import type { Runtime } from "./runtime.ts";

/** The model that this run asks for, else the conversation's own, else `current` or the default. */
export async function startingModel(runtime: Runtime, transcript: Transcript, current?: ModelInfo): Promise<ModelInfo> {
  const { options, subagents, models } = runtime;
  const asked = options.model ?? subagents.definitionOf()?.model;
  const own = transcript.state("model") as string | undefined;
  if (asked || !own) return current ?? models.resolve(asked);
  try {
    const model = await models.resolve(own);
    const provider = transcript.state("provider");
    // A gateway takes any name, also that of a provider which has left the settings.
    if (model.provider === provider || !own.startsWith(`${provider}/`)) return model;
    throw new UserError(`No provider is named "${provider}" any more.`);
  } catch (error) {
    throw new UserError(`This conversation ran on ${own}. ${messageOf(error)} To go on with another, pass --model.`);
  }
}
