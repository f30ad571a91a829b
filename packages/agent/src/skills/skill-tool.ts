import { defineTool, oneLine, type Tool, type ToolContext, ToolError } from "@rein/core";
import { searchSkills } from "@rein/plugins/skills/listing";
import type { Skill } from "@rein/plugins/types";
import * as z from "zod";
import description from "./skill-tool.md" with { type: "text" };

const SUGGESTIONS = 12;
const SUGGESTION_CHARS = 200;

export interface SkillServices {
  /** Those that the model may load. */
  skills(): readonly Skill[];
  /** Whether loading it approves tools or adds hooks. */
  widensRights(skill: Skill): boolean;
  invoke(skill: Skill, args: string, context: ToolContext): Promise<string>;
}

export function findSkill(skills: readonly Skill[], name: string): Skill | undefined {
  return skills.find((skill) => skill.name === name) ?? skills.find((skill) => skill.aliases?.includes(name));
}

export function skillTool({ skills, widensRights, invoke }: SkillServices): Tool {
  const withArguments = ({ skill, args }: { skill: string; args?: string }): string =>
    args ? `${skill} ${args}` : skill;
  return defineTool({
    name: "Skill",
    description,
    input: z.object({ skill: z.string(), args: z.string().optional() }),
    boundsOutput: true,
    normalize(input) {
      const name = input.skill.trim().replace(/^\//, "");
      return { ...input, skill: findSkill(skills(), name)?.name ?? name };
    },
    access(input) {
      const skill = findSkill(skills(), input.skill);
      // The model must not be able to hand itself permissions.
      return { kind: skill && widensRights(skill) ? "external" : "internal", subject: withArguments(input) };
    },
    title: withArguments,
    async run({ skill: name, args = "" }, context) {
      const skill = findSkill(skills(), name);
      if (skill) return { success: true, commandName: skill.name, content: await invoke(skill, args, context) };
      const close = searchSkills(skills(), name, SUGGESTIONS);
      const lines = close.map((one) => `\n- ${one.name}: ${oneLine(one.description, SUGGESTION_CHARS)}`);
      throw new ToolError(
        `There is no skill "${name}" for you to load.${lines.length > 0 ? " These come close:" : ""}${lines.join("")}`,
      );
    },
    render: ({ content }) => content,
  });
}
