import { deepRead } from "./deep-read.ts";
import { deltas } from "./deltas.ts";
import { edit } from "./edit.ts";
import { hooks } from "./hooks.ts";
import { picker } from "./picker.ts";
import { plugins } from "./plugins.ts";
import { profile } from "./profile.ts";
import { repository } from "./repository.ts";
import { resume } from "./resume.ts";
import { rounds } from "./rounds.ts";
import { glob, grep } from "./search.ts";
import { subagents } from "./subagents.ts";
import type { ScreenWorkload, Workload } from "./table.ts";

export const workloads: Record<string, Workload | ScreenWorkload> = {
  rounds,
  grep,
  glob,
  repository,
  "deep-read": deepRead,
  edit,
  profile,
  hooks,
  deltas,
  resume,
  picker,
  subagents,
  plugins,
};
