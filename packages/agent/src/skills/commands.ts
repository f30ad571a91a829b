import { oneLine, plural, UserError } from "@rein/core";
import type { Command } from "../feature.ts";
import type { Runtime } from "../runtime.ts";
import initPrompt from "./init.md" with { type: "text" };

const DESCRIPTION_CHARS = 120;

/** Listed after the skills, so that a user's own `/init` wins. */
export const initCommand: Command = {
  name: "init",
  description: "Write or improve this project's CLAUDE.md",
  run: (args) => ({ prompt: `${initPrompt}\n${args}`.trim() }),
};

export function extensionCommands(runtime: Runtime): Command[] {
  const withProblems = (lines: string[]): { text: string } => ({
    text: [...lines, ...runtime.extensions.problems.map(({ type, message }) => `${type}: ${message}`)].join("\n"),
  });
  return [
    {
      name: "skills",
      description: "List the skills and custom commands",
      run() {
        const lines = runtime.extensions.skills.map(({ name, description, origin, plugin, userOnly, modelOnly }) => {
          const facts = [plugin?.id ?? origin, userOnly && "only you", modelOnly && "only the model"].filter(Boolean);
          return `/${name} (${facts.join(", ")})\n  ${oneLine(description, DESCRIPTION_CHARS)}`;
        });
        return withProblems(
          lines.length > 0 ? lines : ["There are no skills. Write one in .claude/skills/NAME/SKILL.md."],
        );
      },
    },
    {
      name: "plugin",
      aliases: ["plugins"],
      description: "Install and manage plugins",
      argumentHint: "[list|install|uninstall|enable|disable|update|marketplace]",
      async run(args) {
        const { runPluginCommand } = await import("./plugin-command.ts");
        const { text, failed } = await runPluginCommand(runtime.config, args);
        runtime.extensions.reload();
        if (failed) throw new UserError(text);
        return { text };
      },
    },
    {
      name: "reload-plugins",
      aliases: ["reload-skills"],
      description: "Read plugins, skills and agents again",
      run() {
        runtime.extensions.reload();
        const { plugins, skills, agents } = runtime.extensions;
        const counts = [
          plural(plugins.length, "plugin"),
          plural(skills.length, "skill"),
          plural(agents().length, "agent"),
        ];
        return withProblems([`Loaded ${counts.join(", ")}.`]);
      },
    },
  ];
}
