import type { ToolResultBlock } from "./messages.ts";
import type { ModelError, ModelRequest } from "./model.ts";

export interface ContextUsage {
  tokens: number;
  window: number;
  warnAt: number;
  compactAt: number;
  /** Where requests stop. */
  blockAt: number;
  autoCompact: boolean;
  /** The size of the folded steps that also starts a compaction. Infinity if none does. */
  foldedLimit: number;
  /** Past `warnAt`, or close to `foldedLimit`. */
  nearCompaction: boolean;
}

/** Turns one conversation's transcript into requests that are well formed, cached, and fit the window. */
export interface ContextEngine {
  /** Clears or compacts if it is time, then builds the next request. Throws TurnEnd at the hard stop. */
  prepare(signal: AbortSignal): Promise<ModelRequest>;
  /** Mends what the API refused. False when there is nothing more to try. */
  recover(error: ModelError, signal: AbortSignal): Promise<boolean>;
  /** Moves an oversized result to disk, leaving a preview. */
  cap(result: ToolResultBlock): ToolResultBlock;
  compact(trigger: "manual" | "auto", signal: AbortSignal, instructions?: string): Promise<void>;
  /** Whether the model can still see all of this call's result. */
  isWhole(toolUseId: string): boolean;
  /** Cheap enough for every frame of a screen. */
  usage(): ContextUsage;
  /** The tokens in use, by source. */
  breakdown(): { source: string; tokens: number }[];
}
