import { basename, join } from "node:path";
import { type Extensions, messageOf } from "@rein/core";
import { type Config, directoriesBetween, isSwitchedOn, parseFrontmatter } from "@rein/settings";
import { findMarkdown } from "@rein/settings/walk";
import concise from "./texts/styles/concise.md" with { type: "text" };
import explanatory from "./texts/styles/explanatory.md" with { type: "text" };
import learning from "./texts/styles/learning.md" with { type: "text" };
import proactive from "./texts/styles/proactive.md" with { type: "text" };

export interface OutputStyle {
  name: string;
  description: string;
  text: string;
  keepsCodingInstructions: boolean;
  /** Undefined for a built-in one. */
  path?: string;
  /** A plugin's style that applies whatever the user chose. */
  forced?: boolean;
}

type PluginStyles = Extensions["outputStyles"];
type Warn = (message: string) => void;

const BUILT_IN: OutputStyle[] = [
  { name: "Concise", description: "The fewest words that answer", text: concise },
  { name: "Explanatory", description: "Explains its choices as it works", text: explanatory },
  { name: "Learning", description: "Leaves small pieces for you to write", text: learning },
  { name: "Proactive", description: "Decides routine questions itself", text: proactive },
].map((style) => ({ ...style, keepsCodingInstructions: true }));

/** Of two styles with one name, the earlier counts. */
export function listOutputStyles(config: Config, pluginStyles: PluginStyles, warn: Warn): OutputStyle[] {
  const { paths, projectRoot, sources } = config;
  const boundary = { root: projectRoot, mayLeave: config.trust.covers };
  const projectFolders = sources.includes("project") ? directoriesBetween(projectRoot, config.cwd).reverse() : [];
  const userFolders = sources.includes("user") ? [paths.reinHome, paths.claudeDir] : [];
  const files = [
    ...findMarkdown(join(paths.managedDir, ".claude/output-styles")),
    ...projectFolders.flatMap((folder) => findMarkdown(join(folder, ".claude/output-styles"), boundary)),
    ...userFolders.flatMap((folder) => findMarkdown(join(folder, "output-styles"))),
  ];
  return [
    ...files.flatMap((path) => readStyle(config, path, warn)),
    ...pluginStyles.flatMap(({ path, plugin }) => readStyle(config, path, warn, plugin.name)),
    ...BUILT_IN,
  ];
}

/** Undefined for the default style. */
export function chooseOutputStyle(config: Config, pluginStyles: PluginStyles, warn: Warn): OutputStyle | undefined {
  const styles = listOutputStyles(config, pluginStyles, warn);
  const wanted = config.settings.outputStyle?.toLowerCase() || "default";
  const style =
    styles.find(({ forced }) => forced) ??
    styles.find(({ name }) => name.toLowerCase() === wanted) ??
    styles.find(({ name }) => name.toLowerCase().endsWith(`:${wanted}`));
  if (!style && wanted !== "default") {
    const names = styles.map(({ name }) => name).join(", ");
    warn(`There is no output style "${config.settings.outputStyle}", so the default applies. Set one of: ${names}.`);
  }
  return style;
}

function readStyle(config: Config, path: string, warn: Warn, plugin?: string): OutputStyle[] {
  try {
    const { data, body } = parseFrontmatter(config.texts.read(path) ?? "");
    const name = String(data.name || basename(path, ".md"));
    return [
      {
        name: plugin ? `${plugin}:${name}` : name,
        description: String(data.description ?? ""),
        text: body,
        path,
        keepsCodingInstructions: isSwitchedOn(String(data["keep-coding-instructions"])),
        forced: plugin !== undefined && isSwitchedOn(String(data["force-for-plugin"])),
      },
    ];
  } catch (error) {
    warn(`Skipped an output style. ${messageOf(error)}`);
    return [];
  }
}
