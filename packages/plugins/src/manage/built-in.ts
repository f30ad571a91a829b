import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import marketplace from "../../../../plugins/.claude-plugin/marketplace.json";
import formatManifest from "../../../../plugins/format/.claude-plugin/plugin.json";
import formatScript from "../../../../plugins/format/format.sh" with { type: "text" };
import gitManifest from "../../../../plugins/git/.claude-plugin/plugin.json";
import commit from "../../../../plugins/git/commands/commit.md" with { type: "text" };
import pr from "../../../../plugins/git/commands/pr.md" with { type: "text" };
import reviewManifest from "../../../../plugins/review/.claude-plugin/plugin.json";
import reviewer from "../../../../plugins/review/agents/reviewer.md" with { type: "text" };
import review from "../../../../plugins/review/commands/review.md" with { type: "text" };
import verifyManifest from "../../../../plugins/verify/.claude-plugin/plugin.json";
import verifyScript from "../../../../plugins/verify/verify.sh" with { type: "text" };

export const BUILT_IN_MARKETPLACE = marketplace;

/** The plugins of the repository's `plugins/` folder, which the executable carries. */
const FILES: Record<string, string | object> = {
  "format/.claude-plugin/plugin.json": formatManifest,
  "format/format.sh": formatScript,
  "git/.claude-plugin/plugin.json": gitManifest,
  "git/commands/commit.md": commit,
  "git/commands/pr.md": pr,
  "review/.claude-plugin/plugin.json": reviewManifest,
  "review/agents/reviewer.md": reviewer,
  "review/commands/review.md": review,
  "verify/.claude-plugin/plugin.json": verifyManifest,
  "verify/verify.sh": verifyScript,
};

export function writeBuiltIn(directory: string): string {
  for (const [name, content] of Object.entries(FILES)) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`);
  }
  return directory;
}
