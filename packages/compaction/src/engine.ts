import {
  type CompactionDraft,
  type ContextEngine,
  type ContextUsage,
  type Entry,
  inputTokens,
  isPrompt,
  isThinking,
  type ModelError,
  type ModelInfo,
  type ModelRequest,
  messageOf,
  type RepairDraft,
  type Session,
  type ToolResultBlock,
  TurnEnd,
  textOf,
  UserError,
} from "@rein/core";
import type { Config } from "@rein/settings";
import { COUNTDOWN, isCountdown } from "./blocks.ts";
import { planClearing } from "./clearing.ts";
import { capRound, offload, offloadedTo } from "./offload.ts";
import { type Policy, policyFor } from "./policy.ts";
import { buildRequest } from "./request.ts";
import { View } from "./view.ts";

type Trigger = CompactionDraft["trigger"];

export interface EngineOptions {
  session: Session;
  config: Config;
  /** Tokens that this run may add to the conversation. The model sees it as a countdown; nothing enforces it. */
  taskBudget?: number;
  /** Gives more instructions for the summary, or throws to cancel the compaction. */
  beforeCompaction(trigger: Trigger, instructions: string | undefined, signal: AbortSignal): Promise<string[]>;
  /** Runs once the compaction is recorded, and before the next request is built. */
  afterCompaction(compaction: CompactionDraft, signal: AbortSignal): Promise<void>;
}

/** With this share of a threshold in use, the next compaction is near. */
const NEAR_SHARE = 0.9;

export function createContextEngine(options: EngineOptions): ContextEngine {
  return new Engine(options);
}

class Engine implements ContextEngine {
  private readonly session: Session;
  private readonly lastView = new View();
  private known?: { limits: Config["limits"]; model: ModelInfo; policy: Policy };
  private futileCompactions = 0;
  private failedCompactions = 0;
  private warned = false;
  private spent = 0;
  private lastRequest?: { tokens: number; after?: Entry };

  constructor(private readonly options: EngineOptions) {
    this.session = options.session;
  }

  private get view(): View {
    const { live, prefix } = this.session.transcript;
    return this.lastView.follow(live, prefix);
  }

  private get policy(): Policy {
    const { config } = this.options;
    const { model } = this.session;
    if (this.known?.limits !== config.limits || this.known.model !== model) {
      this.known = { limits: config.limits, model, policy: policyFor(config, model) };
    }
    return this.known.policy;
  }

  async prepare(signal: AbortSignal): Promise<ModelRequest> {
    const { session, policy } = this;
    this.recordModel();
    // A paused reply is sent back as it is, with nothing after it.
    if (this.isPaused()) return buildRequest(this.view, session, policy);

    this.capLastRound();
    this.countSpending();
    const clearing = planClearing(this.view, policy, session.model.prices, session.transcript.directory);
    if (clearing) session.record(clearing);
    if (this.isTimeToCompact()) await this.compactIfPossible(signal);
    this.checkRoom();
    this.recordCountdown();
    this.lastRequest = { tokens: this.view.tokens, after: this.view.layout.rounds.at(-1)?.entry };
    return buildRequest(this.view, session, policy);
  }

  async recover({ fault }: ModelError, signal: AbortSignal): Promise<boolean> {
    if (fault === "too_long") {
      if (!this.policy.autoCompact || this.view.layout.rounds.length === 0) return false;
      await this.compact("auto", signal);
      return true;
    }
    if (!fault || !this.canRepair(fault)) return false;
    this.session.record({ type: "repair", fault });
    if (fault === "media") this.warn("The API refused an image or document, so it is left out from here on.");
    return true;
  }

  cap(result: ToolResultBlock): ToolResultBlock {
    const { toolResultMaxChars, toolResultPreviewChars } = this.policy;
    if (textOf(result.content).length <= toolResultMaxChars) return result;
    const previewChars = Math.min(toolResultPreviewChars, toolResultMaxChars);
    return { ...result, content: offload(result.content, this.session.transcript.directory, previewChars) };
  }

  async compact(trigger: Trigger, signal: AbortSignal, instructions?: string): Promise<void> {
    const { session, options, policy } = this;
    if (trigger === "auto" && !policy.autoCompact) return;
    if (this.view.layout.rounds.length === 0 && !session.transcript.live.some(isPrompt)) {
      throw new UserError("There is nothing to compact yet. Send a message first.");
    }
    const focus = [instructions, ...(await options.beforeCompaction(trigger, instructions, signal))]
      .filter(Boolean)
      .join("\n");
    session.emit({ type: "status", status: "compacting" });
    try {
      this.recordModel();
      const { writeCompaction } = await import("./compaction.ts");
      const compaction = await writeCompaction({ session, view: this.view, policy, signal, focus }, trigger);
      session.record(compaction);
      this.recordModel();
      this.failedCompactions = 0;
      await options.afterCompaction(compaction, signal);
    } finally {
      session.emit({ type: "status", status: null });
    }
  }

  isWhole(toolUseId: string): boolean {
    const result = this.view.layout.results.get(toolUseId);
    return result !== undefined && !result.replaced && !offloadedTo(result.block.content);
  }

  usage(): ContextUsage {
    const { window, warnAt, compactAt, blockAt, autoCompact, foldedStepsMaxTokens } = this.policy;
    const { tokens, foldedTokens } = this.view;
    const foldedLimit = autoCompact ? foldedStepsMaxTokens : Infinity;
    const nearCompaction = tokens >= warnAt || foldedTokens > foldedLimit * NEAR_SHARE;
    return { tokens, window, warnAt, compactAt, blockAt, autoCompact, foldedLimit, nearCompaction };
  }

  breakdown(): { source: string; tokens: number }[] {
    return this.view.breakdown();
  }

  private recordModel(): void {
    const { id, bindsThinking, acceptsSystemMessages } = this.session.model;
    if (this.view.edits.model?.id !== id)
      this.session.record({ type: "model", id, bindsThinking, acceptsSystemMessages });
  }

  private isPaused(): boolean {
    const { layout } = this.view;
    const reason = layout.rounds.at(-1)?.entry.message.stop_reason;
    return (reason === "pause_turn" || reason === "compaction") && layout.messages().at(-1)?.role === "assistant";
  }

  private capLastRound(): void {
    const round = this.view.layout.rounds.at(-1);
    if (!round) return;
    const replacements = capRound(round, this.session.transcript.directory, this.policy);
    if (Object.keys(replacements).length > 0) this.session.record({ type: "clearing", replacements });
  }

  /** Adds what the conversation has grown by since the last request, whose real size its reply gives. */
  private countSpending(): void {
    const { view, lastRequest } = this;
    if (!lastRequest) return;
    const reply = view.layout.rounds.at(-1)?.entry;
    const billed = reply && reply !== lastRequest.after ? inputTokens(reply.message.usage) : 0;
    this.spent += Math.max(0, view.tokens - (billed || lastRequest.tokens));
  }

  private isTimeToCompact(): boolean {
    const { view, policy } = this;
    if (!policy.autoCompact || view.layout.rounds.length === 0) return false;
    if (view.tokens >= Math.max(policy.compactAt, policy.blockAt)) return true;
    // Folded steps only grow and every request pays for them, however large the window is.
    if (view.tokens < policy.compactAt && view.foldedTokens <= policy.foldedStepsMaxTokens) return false;
    // Whoever undid a compaction wants the history for as long as it fits.
    return (
      this.failedCompactions < policy.maxFutileCompactions && !view.edits.entries.some(({ type }) => type === "undo")
    );
  }

  /** The work goes on after a failure, for as long as there is room. */
  private async compactIfPossible(signal: AbortSignal): Promise<void> {
    try {
      await this.compact("auto", signal);
    } catch (error) {
      if (signal.aborted || error instanceof TurnEnd) throw error;
      this.failedCompactions++;
      this.warn(`Auto-compaction failed. ${messageOf(error)}`);
      return;
    }
    const { compactAt, maxFutileCompactions } = this.policy;
    this.futileCompactions = this.view.tokens > compactAt * NEAR_SHARE ? this.futileCompactions + 1 : 0;
    if (this.futileCompactions < maxFutileCompactions) return;
    this.futileCompactions = 0;
    throw new TurnEnd(
      "prompt_too_long",
      `Compacting cannot bring the context well below ${compactAt} tokens. ${this.largestSources()} Shorten those, or use a model with a larger window.`,
    );
  }

  private checkRoom(): void {
    const { tokens, warnAt, compactAt, blockAt, autoCompact } = this.usage();
    if (tokens >= blockAt) {
      throw new TurnEnd(
        "blocking_limit",
        `The context is full: ${tokens} tokens, and requests stop at ${blockAt}. ${this.largestSources()} Nothing is lost: run /compact to go on, or use a model with a larger window.`,
      );
    }
    if (tokens >= warnAt && !this.warned && !this.session.subagent && this.view.layout.rounds.length > 0) {
      const next = autoCompact ? `It is compacted at ${compactAt}.` : `Run /compact before it reaches ${blockAt}.`;
      this.warn(`The context holds ${tokens} tokens. ${next}`);
      this.warned = true;
    }
    if (tokens < warnAt) this.warned = false;
  }

  private largestSources(): string {
    const largest = this.breakdown().slice(0, 3);
    return `Most of it is ${largest.map(({ source, tokens }) => `${source} (${tokens})`).join(", ")}.`;
  }

  private recordCountdown(): void {
    const { view, policy } = this;
    const last = view.edits.entries.at(-1);
    if (last && isCountdown(last)) return;
    const { taskBudget } = this.options;
    const left = Math.max(0, taskBudget === undefined ? policy.window - view.tokens : taskBudget - this.spent);
    const text = `<total_tokens>${left} tokens left</total_tokens>`;
    this.session.record({
      type: "attachment",
      attachment: { kind: COUNTDOWN, role: "user", text },
      estimate: view.estimate,
    });
  }

  /** Whether the request still holds what the API refused, so that each repair is tried once. */
  private canRepair(fault: RepairDraft["fault"]): boolean {
    const { layout, edits } = this.view;
    if (fault === "media") return edits.suspectMedia().length > 0;
    if (fault === "system_role") return layout.messages().some(({ role }) => role === "system");
    return layout.messages().some(({ content }) => content.some(isThinking));
  }

  private warn(text: string): void {
    this.session.emit({ type: "notice", level: "warning", text });
  }
}
