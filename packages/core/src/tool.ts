import type { ZodType } from "zod";
import type { Awaitable } from "./awaitable.ts";
import type { Content, JsonObject, ToolResultBlock } from "./messages.ts";
import type { Session } from "./session.ts";

/** What a call touches. Permissions judge this, so they need not know each tool. Paths are absolute. */
export type Access =
  | { kind: "read"; path: string }
  | { kind: "edit"; path: string }
  | { kind: "shell"; command: string; unsandboxed?: boolean }
  | { kind: "fetch"; url: string }
  /** Stays inside rein, so it runs unless a rule says otherwise. `subject` is what `Tool(subject)` rules match. */
  | { kind: "internal"; subject?: string }
  /** Acts outside rein in a way that cannot be inspected, as an MCP tool does. */
  | { kind: "external"; subject?: string; readOnly?: boolean }
  /** Needs a person's answer in every mode; the answer comes back as updated input. */
  | { kind: "interactive" };

export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
}

export interface FileDiff {
  path: string;
  hunks: Hunk[];
}

export interface ToolContext {
  session: Session;
  toolUseId: string;
  signal: AbortSignal;
  /** Shows more live output on screens. The model never sees it. */
  progress(text: string): void;
}

export interface Tool<Input = JsonObject, Output = unknown> {
  name: string;
  description: string;
  /** Validates each call, and is the schema that the model sees unless `jsonSchema` is given. */
  input: ZodType<Input>;
  jsonSchema?: JsonObject;
  /** May run beside other such calls. */
  concurrent?: boolean;
  /** Bounds its own output, so the general size cap leaves it alone. */
  boundsOutput?: boolean;
  /** Can be called, but is left out of requests. */
  deferred?: boolean;
  /** Settles the input, making paths absolute for one, before hooks and rules see it. */
  normalize?(input: Input, session: Session): Input;
  /** Turns this call into a call of another tool, which then takes the whole path itself. */
  redirect?(input: Input): { name: string; input: JsonObject };
  access(input: Input, session: Session): Access;
  /** The file, pattern or command, for a one-line display after the tool's name. */
  title(input: Input, session: Session): string;
  /** What an edit would change, for the permission question. */
  preview?(input: Input, session: Session): Awaitable<FileDiff | undefined>;
  /** Gives the structured value that hooks and clients see. Throws ToolError on failure. */
  run(input: Input, context: ToolContext): Awaitable<Output>;
  /** What the model sees of that value. */
  render(output: Output): Content;
  diff?(output: Output): FileDiff | undefined;
}

/** Infers a tool's input and output types, and forgets them again so that tools can share a list. */
export function defineTool<Input extends JsonObject, Output>(tool: Tool<Input, Output>): Tool {
  return tool;
}

/** A validated call. */
export interface ToolCall {
  id: string;
  tool: Tool;
  input: JsonObject;
}

export interface ToolOutcome {
  name: string;
  title: string;
  /** As the model gave it. */
  input: JsonObject;
  result: ToolResultBlock;
  diff?: FileDiff;
  denied?: boolean;
  /** The structured value with secrets masked, which is worked out only on request. Absent after a failure. */
  output?: () => unknown;
}
