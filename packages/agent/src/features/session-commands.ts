import { clear } from "../commands/clear.ts";
import { cost } from "../commands/cost.ts";
import { doctor } from "../commands/doctor.ts";
import { effort } from "../commands/effort.ts";
import { help } from "../commands/help.ts";
import { model } from "../commands/model.ts";
import { rename } from "../commands/rename.ts";
import type { Feature } from "../feature.ts";

/** The slash commands that belong to no other feature. */
export function sessionCommandsFeature(): Feature {
  return { commands: () => [help, clear, model, effort, rename, cost, doctor] };
}
