import { dirname, relative } from "node:path";
import { defuseTags, type Extensions, lazy, messageOf, oneLine, type Session } from "@rein/core";
import { findPlaces, mayHavePlugins, nestedPlaces, type Place, refuseSideloading } from "@rein/plugins/places";
import type { Catalogue, Skill } from "@rein/plugins/types";
import { directoriesBetween, isInside, matchesPaths } from "@rein/settings";
import type { Command, Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";
import { extensionCommands, initCommand } from "../skills/commands.ts";
import type { Invocations } from "../skills/invocations.ts";
import { reattachSkills } from "../skills/reattach.ts";
import { toolNamed } from "../toolbox.ts";

export interface ExtensionsFeature extends Feature, Extensions, Pick<Catalogue, "skills" | "problems"> {
  /** Queues a skill's whole body as a reminder, for an agent that names it. */
  preloadSkill(name: string, session: Session, signal: AbortSignal): Promise<void>;
  /** Reads settings, plugins, skills and agents again. The lists above are replaced, not changed. */
  reload(): void;
}

const NOTHING: Catalogue = {
  plugins: [],
  hooks: [],
  mcpServers: [],
  languageServers: [],
  outputStyles: [],
  binDirectories: [],
  skills: [],
  agents: [],
  problems: [],
};
const ERRORS_SHOWN_AT_START = 3;
const MENU_DESCRIPTION_CHARS = 200;

// A run without skills or plugins loads none of these.
const catalogueModule = (): typeof import("@rein/plugins/catalogue") => require("@rein/plugins/catalogue");
const listingModule = (): typeof import("@rein/plugins/skills/listing") => require("@rein/plugins/skills/listing");
const toolModule = (): typeof import("../skills/skill-tool.ts") => require("../skills/skill-tool.ts");
const readModule = (): typeof import("@rein/plugins/skills/read-skill") => require("@rein/plugins/skills/read-skill");

export function extensionsFeature(runtime: Runtime): ExtensionsFeature {
  const { config, options } = runtime;
  const ownCommands = extensionCommands(runtime);
  const nested: Place[] = [];
  const visited = new Set([config.cwd]);
  /** The files of skills whose `paths` have matched. */
  const awakened = new Set<string>();
  let invocations: Invocations | undefined;

  const invoker = lazy(async () => {
    invocations = new (await import("../skills/invocations.ts")).Invocations(runtime);
    return invocations;
  });

  const tools = lazy(() => [
    toolModule().skillTool({
      skills: () => forModel,
      widensRights(skill) {
        const { allowedTools, hooks } = readModule().readSkill(config, skill);
        return allowedTools.length > 0 || hooks !== undefined;
      },
      invoke: async (skill, args, context) => (await (await invoker()).invoke(skill, args, context, true)).text,
    }),
  ]);

  function load(): Catalogue {
    const places = [...findPlaces(config, options), ...nested];
    const any = places.length > 0 || options.agents || mayHavePlugins(config, options);
    return any ? catalogueModule().loadCatalogue(config, options, places) : NOTHING;
  }

  refuseSideloading(config, options);
  let catalogue = load();
  let forModel = offered(catalogue, options);
  let skillCommands: Command[] | undefined;
  let listing: string | undefined;

  const errors = catalogue.problems.filter(({ type }) => type === "error").map(({ message }) => message);
  config.warnings.push(...errors.splice(0, ERRORS_SHOWN_AT_START));
  if (errors.length > 0)
    config.warnings.push(`${errors.length} more plugins, skills or agents did not load. \`rein doctor\` lists them.`);

  function adopt(next: Catalogue): void {
    catalogue = next;
    forModel = offered(next, options);
    skillCommands = undefined;
    listing = undefined;
  }

  function commandOf(skill: Skill): Command {
    const { name, aliases, argumentHint } = skill;
    return {
      name,
      aliases,
      argumentHint,
      get description(): string {
        return oneLine(skill.description, MENU_DESCRIPTION_CHARS);
      },
      async run(args, context) {
        const { text, forked } = await (await invoker()).invoke(skill, args, context, true);
        if (!forked) return { prompt: text };
        const report = `The user ran /${name} ${args}, and saw this from its subagent:\n${text}`;
        context.session.remind({ kind: "skill", role: "user", text: defuseTags(report) });
        return { text };
      },
    };
  }

  function announce(session: Session): void {
    if (forModel.length === 0 || !toolNamed(runtime, session, "Skill")) return;
    listing ??= listingModule().describeSkills(
      forModel.filter(({ paths, path }) => !paths || awakened.has(path)),
      config.limits,
    );
    session.remind({ kind: "skills", key: "skills", role: "system", text: listing });
  }

  /** A file that the model touches brings in the skills of its folders, and those that wait for such a file. */
  function touched(path: string, session: Session): void {
    if (!isInside(path, config.projectRoot)) return;
    const folders =
      isInside(dirname(path), config.cwd) && !visited.has(dirname(path))
        ? directoriesBetween(config.cwd, dirname(path))
        : [];
    const fresh = folders.filter(
      (folder) => !visited.has(folder) && visited.add(folder) && !folder.includes("/node_modules/"),
    );
    const found = fresh.flatMap((folder) => nestedPlaces(config, folder));
    nested.push(...found);
    if (found.length > 0) {
      const { skills, problems } = load();
      adopt({ ...catalogue, skills, problems });
    }
    const inProject = relative(config.projectRoot, path);
    const woken = forModel.filter(
      (skill) => skill.paths && !awakened.has(skill.path) && matchesPaths(skill.paths, inProject),
    );
    if (found.length === 0 && woken.length === 0) return;
    for (const skill of woken) awakened.add(skill.path);
    listing = undefined;
    announce(session);
  }

  return {
    get plugins() {
      return catalogue.plugins;
    },
    get hooks() {
      return catalogue.hooks;
    },
    get mcpServers() {
      return catalogue.mcpServers;
    },
    get languageServers() {
      return catalogue.languageServers;
    },
    get outputStyles() {
      return catalogue.outputStyles;
    },
    get binDirectories() {
      return catalogue.binDirectories;
    },
    get skills() {
      return catalogue.skills;
    },
    get problems() {
      return catalogue.problems;
    },
    agents: () => catalogue.agents,
    tools: () => (forModel.length > 0 ? tools() : []),

    commands() {
      const taken = new Set(ownCommands.map(({ name }) => name));
      skillCommands ??= catalogue.skills.filter(({ name, modelOnly }) => !modelOnly && !taken.has(name)).map(commandOf);
      return [
        ...ownCommands,
        ...skillCommands,
        ...(skillCommands.some(({ name }) => name === "init") ? [] : [initCommand]),
      ];
    },

    reload() {
      config.reload();
      adopt(load());
    },

    async preloadSkill(name, session, signal) {
      const { findSkill } = toolModule();
      const agent = runtime.subagents.definitionOf(session)?.name ?? "";
      const skill = findSkill(catalogue.skills, `${agent.split(":")[0]}:${name}`) ?? findSkill(catalogue.skills, name);
      try {
        if (!skill) throw new Error("There is no such skill; /skills lists them.");
        const { text } = await (await invoker()).invoke(skill, "", { session, signal }, false);
        session.remind({ kind: "skill", key: `skill:${skill.name}`, role: "user", text });
        await runtime.files.attachSkillMentions(text, session, signal);
      } catch (error) {
        signal.throwIfAborted();
        session.emit({
          type: "notice",
          level: "warning",
          text: `${agent} starts without the skill ${name}. ${messageOf(error)}`,
        });
      }
    },

    sessionStarted(session) {
      const source = runtime.subagents.definitionOf(session)?.source;
      const plugin = source && catalogue.plugins.find(({ root }) => isInside(source, root));
      if (plugin) runtime.permissions.allowDirectory(plugin.root, "read");
    },
    beforePrompt: (_prompt, session) => announce(session),
    beforeRequest: (session) => invocations?.beforeRequest(session),
    beforeTool: (call, session) => invocations?.checkCall(call, session),
    afterTool({ input }, _output, session) {
      if (typeof input.file_path === "string") touched(input.file_path, session);
    },
    afterCompaction(session) {
      announce(session);
      reattachSkills(session, config.limits.skillReattachTotalChars);
    },
    turnEnded: (_result, session) => invocations?.endTurn(session),
    sessionEnded: (session) => invocations?.endSession(session),
  };
}

/** The skills that the model may load. A client can name the only ones that it wants. */
function offered({ skills }: Catalogue, options: { skills?: string[]; disableSlashCommands?: boolean }): Skill[] {
  const chosen = ({ name }: Skill): boolean =>
    options.skills?.some((one) => name === one || name.endsWith(`:${one}`)) ?? true;
  return options.disableSlashCommands ? [] : skills.filter((skill) => !skill.userOnly && chosen(skill));
}
