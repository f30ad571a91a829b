import type { AssistantMessage, ContentBlock, ToolResultBlock } from "./messages.ts";
import type { ModelInfo, RequestFault, ToolDefinition } from "./model.ts";
import type { FileDiff } from "./tool.ts";

/** Something that rein tells the model, sent inside `<system-reminder>` tags. */
export interface Attachment {
  /** Its source, such as `instructions` or `git-status`. `/context` groups by this. */
  kind: string;
  /** `system` is for facts of the process, and falls back to user text on models that lack the role. */
  role: "user" | "system";
  text: string;
  /** Names a standing fact. It is dropped if the context's latest attachment under this key says the same. */
  key?: string;
  /** Images or documents that follow the text. User role only. */
  media?: ContentBlock[];
}

/** The system prompt and tool list of every later request. */
export interface PrefixDraft {
  type: "prefix";
  system: string;
  tools: ToolDefinition[];
}

/** A message in the user's role that is not a tool result. */
export interface PromptDraft {
  type: "user";
  message: { role: "user"; content: ContentBlock[] };
  /** What the person typed, where a command expanded it. */
  typed?: string;
  /** Written by rein, not by a person. */
  isMeta?: boolean;
}

/** One entry for each result, so that a crash loses none that had finished. */
export interface ResultDraft {
  type: "user";
  message: { role: "user"; content: [ToolResultBlock] };
  /** The call in one line, for screens and placeholders. */
  tool: { name: string; title: string; diff?: FileDiff };
}

/** Empty content means the reply was paid for but is no part of the conversation. */
export interface ReplyDraft {
  type: "assistant";
  message: AssistantMessage;
  costUSD: number;
  requestId?: string;
  /** Set on a call made beside the conversation, such as `compaction` or `web-fetch`. */
  purpose?: string;
}

export interface AttachmentDraft {
  type: "attachment";
  attachment: Attachment;
  /** On the countdown that ends a request: that request's uncalibrated size in tokens. */
  estimate?: number;
}

/** The model that later requests are shaped for. */
export interface ModelDraft extends Pick<ModelInfo, "id" | "bindsThinking" | "acceptsSystemMessages"> {
  type: "model";
}

/** From here on these results, by the ids of their entries, are sent as the given text. */
export interface ClearingDraft {
  type: "clearing";
  replacements: Record<string, string>;
  /** Runs of whole rounds, by the ids of their replies' entries, that are each sent as one text instead. */
  folds?: { replies: string[]; text: string }[];
}

/** From here on `content` stands for everything before it. */
export interface CompactionDraft {
  type: "compaction";
  trigger: "manual" | "auto";
  preTokens: number;
  summary: string;
  content: ContentBlock[];
  /** The person's messages that `content` repeats, for the next compaction to carry on. */
  prompts?: string[];
}

/** Takes a compaction back: what it stood for is live again, followed by all that came after it. */
export interface UndoDraft {
  type: "undo";
  compactionUuid: string;
}

/** The API refused this part of the history, so from here on it is left out. */
export interface RepairDraft {
  type: "repair";
  fault: Exclude<RequestFault, "too_long">;
}

/** A value that outlasts the process and never reaches the model, such as the title or the todo list. */
export interface StateDraft {
  type: "state";
  key: string;
  value: unknown;
}

export type EntryDraft =
  | PrefixDraft
  | PromptDraft
  | ResultDraft
  | ReplyDraft
  | AttachmentDraft
  | ClearingDraft
  | CompactionDraft
  | UndoDraft
  | ModelDraft
  | RepairDraft
  | StateDraft;

export interface EntryStamp {
  uuid: string;
  parentUuid: string | null;
  timestamp: string;
}

export type Entry<Draft extends EntryDraft = EntryDraft> = Draft & EntryStamp;

export function isResult(entry: Entry): entry is Entry<ResultDraft> {
  return entry.type === "user" && "tool" in entry;
}

/** Whether a person wrote this entry. */
export function isPrompt(entry: Entry): entry is Entry<PromptDraft> {
  return entry.type === "user" && !("tool" in entry) && !entry.isMeta;
}

/** The append-only record of one conversation. Every request is a pure function of it. */
export interface Transcript {
  readonly sessionId: string;
  /** Undefined when nothing is persisted. */
  readonly path: string | undefined;
  /** For files that belong to the conversation. Created by whoever first writes there. */
  readonly directory: string;
  /** The directories of the conversations that this one was forked from. Its placeholders point into them. */
  readonly inheritedDirectories: readonly string[];
  /** The entries from the latest compaction on. The array only grows; a compaction, undo or rewind replaces it. */
  readonly live: readonly Entry[];
  readonly prefix: PrefixDraft | undefined;
  /** The latest value recorded under `key`, across compactions. */
  state(key: string): unknown;
  /** The text of the latest live attachment under `key`. */
  announced(key: string): string | undefined;
  /** The entry is on disk when this returns. State alone does not start a file: it waits for the first other entry. */
  append<Draft extends EntryDraft>(draft: Draft, uuid?: string): Entry<Draft>;
  /** The whole current branch, compacted parts included. Reads the disk. */
  history(): Entry[];
  /** Goes on from just before the entry `uuid`. Nothing is erased. */
  rewind(uuid: string): void;
  close(): void;
}
