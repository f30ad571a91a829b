// biome-ignore-all lint/suspicious/noControlCharactersInRegex: colours and links are escape sequences

import type { Agent } from "@rein/agent/agent";
import {
  type AgentEvent,
  inputTokens,
  isResult,
  type JsonObject,
  LONGEST_TIMER_MS,
  lazy,
  messageOf,
  printable,
} from "@rein/core";
import { trySignal } from "@rein/settings";
import { version } from "../../../../package.json";
import type { Stage } from "../stage.ts";
import { countChanges } from "../text/diff.ts";
import { yellow } from "../text/style.ts";
import type { Checkout } from "./checkout.ts";

const COLOURS_AND_LINKS = /(\x1b\[[\d;:]*m|\x1b\]8;[^\p{Cc}]*(?:\x07|\x1b\\))/u;

/** The rows that the user's `statusLine` command prints in place of the footer. */
export class StatusLine {
  /** Undefined when there is no command, or until it first answers. */
  rows?: string[];
  private readonly startedAt = Date.now();
  private readonly totals = { apiMs: 0, added: 0, removed: 0 };
  private readonly checkout = lazy(async () => (await import("./checkout.ts")).describeCheckout(this.stage.config));
  private timer?: Timer;
  private running?: Bun.Subprocess;

  constructor(
    private readonly stage: Stage,
    private readonly agent: Agent,
  ) {
    this.schedule(0);
    process.on("exit", () => this.cancel());
  }

  take(event: AgentEvent): void {
    if (event.type === "turn_end") this.totals.apiMs += event.result.apiDurationMs;
    if (event.type === "entry" && isResult(event.entry) && event.entry.tool.diff) {
      const { added, removed } = countChanges(event.entry.tool.diff);
      this.totals.added += added;
      this.totals.removed += removed;
    }
    const isNews =
      event.type === "entry" ? /^(assistant|compaction)$/.test(event.entry.type) : event.type === "changed";
    if (isNews || event.type === "reset") this.schedule(this.stage.limits.statusLineDebounceMs);
  }

  private get setting(): Stage["config"]["settings"]["statusLine"] {
    const { settings } = this.stage.config;
    return settings.disableAllHooks ? undefined : settings.statusLine;
  }

  private schedule(delayMs: number): void {
    clearTimeout(this.timer);
    if (!this.setting) this.rows = undefined;
    else {
      this.timer = setTimeout(() => {
        this.run().catch((error) => this.show(yellow(`The status line failed: ${messageOf(error)}`)));
      }, delayMs);
    }
  }

  private cancel(): void {
    if (this.running) trySignal(-this.running.pid, "SIGKILL");
  }

  private async run(): Promise<void> {
    const { setting, stage } = this;
    if (!setting) return;
    const checkout = await this.checkout();
    this.cancel();
    const { cwd, env, limits, layers, trust } = stage.config;
    const objection = trust.objection(layers.findLast(({ values }) => values.statusLine)?.path ?? "", setting.command);
    if (objection) return this.show(yellow(objection));
    const child = Bun.spawn([Bun.which("bash") ?? "/bin/sh", "-c", setting.command], {
      cwd,
      env: { ...env, COLUMNS: `${stage.columns}`, LINES: `${stage.tty.rows}`, CLAUDE_PROJECT_DIR: cwd },
      stdin: Buffer.from(JSON.stringify(this.input(checkout))),
      stderr: "ignore",
      maxBuffer: limits.statusLineMaxBytes,
      detached: true,
    });
    this.running = child;
    const deadline = setTimeout(() => this.running === child && this.cancel(), limits.statusLineTimeoutMs);
    const [output, status] = await Promise.all([new Response(child.stdout).text(), child.exited]);
    clearTimeout(deadline);
    if (this.running !== child) return;
    this.running = undefined;
    this.show(output.trim() || status === 0 ? output : yellow(`The statusLine command ended with status ${status}.`));
    if (setting.refreshInterval) this.schedule(Math.min(Math.max(1, setting.refreshInterval) * 1000, LONGEST_TIMER_MS));
  }

  private show(output: string): void {
    const indent = " ".repeat(2 + Math.max(0, this.setting?.padding ?? 0));
    const safe = output.split(COLOURS_AND_LINKS).map((part, index) => (index % 2 ? part : printable(part)));
    const lines = safe.join("").trimEnd().split("\n");
    this.rows = lines.slice(0, this.stage.limits.listRows).map((line) => `${indent}${line}\x1b]8;;\x07`);
    this.stage.screen.update();
  }

  private input({ repo, worktree }: Checkout): JsonObject {
    const { session, runtime } = this.agent;
    const { transcript, model } = session;
    const latest = transcript.live.findLast((entry) => entry.type === "assistant" && !entry.purpose);
    const usage = latest?.type === "assistant" ? latest.message.usage : null;
    const used = usage && Math.round((inputTokens(usage) / model.contextWindow) * 100);
    const agentName = runtime.options.agent ?? runtime.config.settings.agent;
    return {
      session_id: transcript.sessionId,
      session_name: transcript.state("title"),
      transcript_path: transcript.path ?? "",
      cwd: session.cwd,
      version,
      exceeds_200k_tokens: usage !== null && inputTokens(usage) > 200_000,
      fast_mode: false,
      model: { id: model.id, display_name: model.displayName },
      workspace: {
        current_dir: session.cwd,
        project_dir: session.root,
        added_dirs: session.directories,
        git_worktree: worktree?.name,
        repo,
      },
      worktree,
      cost: {
        total_cost_usd: runtime.spending.total("costUSD"),
        total_duration_ms: Date.now() - this.startedAt,
        total_api_duration_ms: this.totals.apiMs,
        total_lines_added: this.totals.added,
        total_lines_removed: this.totals.removed,
      },
      context_window: {
        context_window_size: model.contextWindow,
        total_input_tokens: usage ? inputTokens(usage) : 0,
        total_output_tokens: usage?.output_tokens ?? 0,
        used_percentage: used,
        remaining_percentage: used === null ? null : 100 - used,
        current_usage: usage,
      },
      output_style: { name: runtime.config.settings.outputStyle ?? "default" },
      thinking: { enabled: session.thinking?.type !== "disabled" },
      effort: session.effort && { level: session.effort },
      agent: agentName && { name: agentName },
    };
  }
}
