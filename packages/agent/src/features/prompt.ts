import { type Attachment, abortable, endsWithin, perSession, type Session } from "@rein/core";
import { attribution } from "@rein/prompt/attribution";
import { environment, replyLanguage } from "@rein/prompt/environment";
import { GIT_STATUS_KEY, gitStatus } from "@rein/prompt/git-status";
import { Instructions, instructionAttachment, withdrawnInstructions } from "@rein/prompt/instructions";
import { MEMORY_KEY, recallMemory } from "@rein/prompt/memory";
import { Nudges } from "@rein/prompt/nudges";
import { chooseOutputStyle } from "@rein/prompt/output-styles";
import { builtInSystemPrompt, joinParts } from "@rein/prompt/system-prompt";
import { memoryDirectory } from "@rein/settings";
import type { InstructionFile } from "@rein/settings/instructions/reader";
import { todosOf } from "@rein/tools/todo-write";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";
import { toolNamed } from "../toolbox.ts";

export interface PromptFeature extends Feature {
  /** Asked before each request; a change costs the whole cache. */
  systemPrompt(session: Session): string;
  /** Brings in the instructions for a file that reached the model without a tool call, as an @-mention does. */
  fileShown(path: string, session: Session): void;
  /** The instruction files that a conversation starts with, and the rules that wait for a file. */
  instructionFiles(session: Session): Promise<InstructionFile[]>;
}

interface State {
  nudges: Nudges;
  instructions?: Instructions;
  /** Set when the session keeps notes. */
  memory?: string;
  /** The model and directories that were last announced. */
  surroundings?: string;
}

const FILE_TOOLS = new Set(["Read", "Write", "Edit", "NotebookEdit"]);

export function promptFeature(runtime: Runtime): PromptFeature {
  const { config, options } = runtime;
  const closing = new AbortController();
  const warned = new Set<string>();
  const stateOf = perSession<State>((session) => {
    const lastActive = session.transcript.live.at(-1)?.timestamp;
    const nudges = new Nudges(lastActive ? Date.parse(lastActive) : Date.now());
    nudges.todosWritten(hasOpenTodos(session));
    return { nudges };
  });

  const usesGit = (): boolean =>
    config.isGitRepository && !config.bare && config.settings.includeGitInstructions !== false;
  // Started now, so that git runs while the rest of the agent loads.
  const builtAt = performance.now();
  let earlyStatus = usesGit() && !options.continue && !options.resume ? gitStatus(config, closing.signal) : undefined;

  const warner = (session: Session) => (text: string) => {
    if (!warned.has(text)) session.emit({ type: "notice", level: "warning", text });
    warned.add(text);
  };

  function remind(session: Session, ...attachments: (Attachment | undefined)[]): void {
    for (const attachment of attachments) if (attachment) session.remind(attachment);
  }

  function remindOfInstructions(session: Session, files: InstructionFile[]): void {
    for (const file of files) {
      // An import can name any file, `.env` included.
      const text = file.target.endsWith(".md") ? file.text : runtime.secrets.mask(file.text);
      session.remind(instructionAttachment({ ...file, text }));
    }
  }

  function mainPrompt(session: Session): string {
    const agent = runtime.subagents.definitionOf();
    if (agent) return agent.prompt();
    return builtInSystemPrompt(
      config.settings,
      chooseOutputStyle(config, runtime.extensions.outputStyles, warner(session)),
    );
  }

  const systemPrompt = perSession((session): string => {
    if (session.subagent) return session.subagent.definition.prompt();
    // A resumed conversation keeps its prompt, and with it the cache, unless this run asks for another.
    const asked = options.systemPrompt ?? options.appendSystemPrompt ?? options.agent;
    if (asked === undefined && session.transcript.prefix) return session.transcript.prefix.system;
    return joinParts(options.systemPrompt ?? mainPrompt(session), options.appendSystemPrompt);
  });

  async function readInstructions(session: Session): Promise<Instructions> {
    const unreadable = await runtime.permissions.unreadable(session);
    return new Instructions(config, { warn: warner(session), directories: session.directories, unreadable });
  }

  function announceSurroundings(session: Session): void {
    stateOf(session).surroundings = surroundingsOf(session);
    remind(session, environment(config, session));
    if (toolNamed(runtime, session, "Bash")) remind(session, attribution(config, session.model));
  }

  async function announceGitStatus(session: Session, signal: AbortSignal): Promise<void> {
    if (!usesGit() || session.subagent || session.transcript.announced(GIT_STATUS_KEY)) return;
    const isFresh = performance.now() - builtAt < config.limits.gitStatusWaitMs;
    const status = (isFresh && earlyStatus) || gitStatus(config, closing.signal);
    earlyStatus = undefined;
    // In a huge repository the request goes without it, and a later one carries it.
    const told = status.then((attachment) => remind(session, attachment));
    await abortable(endsWithin(told, config.limits.gitStatusWaitMs), signal);
  }

  /** Offers every standing fact. The session drops those that its context already holds. */
  async function announceFacts(session: Session, signal: AbortSignal): Promise<void> {
    const state = stateOf(session);
    if (!session.subagent?.definition.omitClaudeMd) {
      state.instructions = await readInstructions(session);
      remindOfInstructions(session, state.instructions.atStart);
      remind(session, ...withdrawnInstructions(session.transcript), replyLanguage(config));
    }
    const directory = session.subagent ? undefined : memoryDirectory(config);
    state.memory = directory && toolNamed(runtime, session, "Write") ? directory : undefined;
    if (directory && !session.transcript.announced(MEMORY_KEY)) {
      remind(session, recallMemory(config, { directory, canWrite: state.memory !== undefined, warn: warner(session) }));
    }
    announceSurroundings(session);
    await announceGitStatus(session, signal);
  }

  function fileShown(path: string, session: Session): void {
    remindOfInstructions(session, stateOf(session).instructions?.forFile(path, session.root) ?? []);
  }

  return {
    systemPrompt,
    fileShown,
    async instructionFiles(session) {
      const { atStart, waiting } = await readInstructions(session);
      return [...atStart, ...waiting];
    },

    beforePrompt: (_prompt, session, signal) => announceFacts(session, signal),

    beforeRequest(session) {
      const { nudges, surroundings } = stateOf(session);
      if (surroundings !== surroundingsOf(session)) announceSurroundings(session);
      remind(session, nudges.timeElapsed(Date.now(), config.limits));
    },

    afterTool({ tool, input }, _output, session) {
      if (tool.name === "TodoWrite") stateOf(session).nudges.todosWritten(hasOpenTodos(session));
      const path = FILE_TOOLS.has(tool.name) ? (input.file_path ?? input.notebook_path) : undefined;
      if (typeof path === "string") fileShown(path, session);
    },

    afterTools(outcomes, session) {
      const { nudges, memory } = stateOf(session);
      const names = outcomes.map(({ name }) => name);
      remind(session, ...nudges.afterRound(names, config.limits));
      if (memory) remind(session, nudges.memoryUpdate(memory, session.context.usage(), config.limits));
    },

    afterCompaction(session) {
      stateOf(session).nudges.compacted();
      return announceFacts(session, closing.signal);
    },

    close: () => closing.abort(),
  };
}

function hasOpenTodos(session: Session): boolean {
  return todosOf(session).some(({ status }) => status !== "completed");
}

function surroundingsOf({ model, directories }: Session): string {
  return [model.id, ...directories].join("\0");
}
