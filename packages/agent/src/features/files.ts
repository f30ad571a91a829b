import { perSession, type Session, type ToolCall, textOf } from "@rein/core";
import { planPath } from "@rein/permissions/plan";
import { isJsonObject, realPath } from "@rein/settings";
import { editTool } from "@rein/tools/edit";
import type { FileServices } from "@rein/tools/files/services";
import { noteShellRead } from "@rein/tools/files/shell-read";
import { FileWatch } from "@rein/tools/files/watch";
import { globTool } from "@rein/tools/glob";
import { grepTool } from "@rein/tools/grep";
import { notebookEditTool } from "@rein/tools/notebook-edit";
import { readTool } from "@rein/tools/read";
import type { SearchServices } from "@rein/tools/search/ripgrep";
import { writeTool } from "@rein/tools/write";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

const MAY_HOLD_MENTION = /@|\.(png|jpe?g|gif|webp)\b/i;

export interface FilesFeature extends Feature {
  /** Attaches the files that a skill's body names, if `session` could read them unasked. */
  attachSkillMentions(body: string, session: Session, signal: AbortSignal): Promise<void>;
}

export function filesFeature(runtime: Runtime): FilesFeature {
  const { config, options, secrets, permissions, checkpoints } = runtime;
  const services: FileServices & SearchServices = {
    config,
    secrets,
    beforeWrite: checkpoints.beforeWrite,
    unreadable: (session) => permissions.unreadable(session),
    ripgrepPath: async () => (await import("@rein/search/programs")).searchProgramPath("rg"),
  };
  const read = readTool(services);
  const tools = [
    read,
    ...[writeTool, editTool, notebookEditTool, globTool, grepTool].map((create) => create(services)),
  ];
  const watchOf = perSession((session) => new FileWatch(session));

  async function attachMentions(text: string, session: Session, signal: AbortSignal, typed = false): Promise<void> {
    const refusal = async (path: string): Promise<string | undefined> => {
      const call: ToolCall = { id: "mention", tool: read, input: { file_path: path } };
      const { behavior, reason } = await permissions.judge(call, session);
      return behavior === "allow" || (behavior === "ask" && typed && realPath(path) === path) ? undefined : reason;
    };
    const mentions = await import("@rein/tools/files/mentions");
    const unreadable = await permissions.unreadable(session);
    const onAttached = (path: string): void => runtime.prompt.fileShown(path, session);
    await mentions.attachMentions(text, { session, signal, refusal, unreadable, onAttached }, services);
  }

  async function attachSkillMentions(body: string, session: Session, signal: AbortSignal): Promise<void> {
    if (MAY_HOLD_MENTION.test(body) && runtime.subagents.allows(read, session))
      await attachMentions(body, session, signal);
  }

  return {
    attachSkillMentions,
    tools: () => tools,

    // A compaction may be the first thing after a resume, and it hides the entries that the watch starts from.
    sessionStarted: (session) => watchOf(session).catchUp(config.limits),

    beforePrompt(prompt, session, signal) {
      watchOf(session).reportChanges(Infinity, config.limits);
      const text = textOf(prompt.content);
      if (prompt.fromSkill) return attachSkillMentions(text, session, signal);
      if (session.subagent || prompt.verbatim || !MAY_HOLD_MENTION.test(text)) return;
      // Piped input and a command's text may be a stranger's, so only typing stands for the answer to a question.
      const typed = options.entrypoint === "terminal" && prompt.typed === undefined;
      return attachMentions(text, session, signal, typed);
    },

    beforeRequest: (session) => watchOf(session).reportChanges(config.limits.watchedFilesPerRound, config.limits),

    afterTool({ tool, input }, output, session) {
      if (tool.name === "Bash" && isJsonObject(output))
        noteShellRead(String(input.command), String(output.stdout), session, services);
    },

    async afterTools(outcomes, session, signal) {
      for (const { name, result } of outcomes) {
        if (name === "Skill" && !result.is_error) await attachSkillMentions(textOf(result.content), session, signal);
      }
    },

    async afterCompaction(session) {
      const { reattachFiles } = await import("@rein/tools/files/reattach");
      const unreadable = await permissions.unreadable(session);
      const recent = watchOf(session)
        .recent(config.limits)
        // The plan comes back by itself.
        .filter((path) => path !== planPath(session) && !unreadable?.(path));
      await reattachFiles(recent, session, services);
    },
  };
}
