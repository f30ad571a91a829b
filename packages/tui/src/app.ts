import { dirname } from "node:path";
import type { Agent } from "@rein/agent/agent";
import type { Elicitation, ElicitationAnswer, Host } from "@rein/agent/options";
import { parseCommand } from "@rein/agent/parse-command";
import {
  type AgentEvent,
  isPrompt,
  messageOf,
  type PermissionAnswer,
  type PermissionQuestion,
  printable,
  type Session,
  type TurnResult,
} from "@rein/core";
import { version } from "../../../package.json";
import { Attention } from "./attention.ts";
import { allCommands, immediateCommand } from "./commands/index.ts";
import { outputLines, renderOutput, renderPrompt } from "./conversation/blocks.ts";
import { ConversationView } from "./conversation/view.ts";
import { modeLabel, renderFooter } from "./footer.ts";
import { Composer } from "./input/composer.ts";
import { PromptHistory } from "./input/history.ts";
import { handleKey } from "./keys.ts";
import type { Scene, Stage } from "./stage.ts";
import { StatusLine } from "./status-line/status-line.ts";
import type { Key } from "./terminal/tty.ts";
import { clip, dotted, shortPath, wrap } from "./text/layout.ts";
import { accent, bold, muted, yellow } from "./text/style.ts";

export interface SendOptions {
  /** During a turn, waits for a turn of its own instead of steering. */
  queue?: boolean;
  /** Sent by a key, so there is nothing typed to echo. */
  silent?: boolean;
}

/** The interactive screen: a client of one Agent. */
export class App implements Scene, Host {
  readonly view: ConversationView;
  readonly composer: Composer;
  readonly history: PromptHistory;
  private readonly attention: Attention;
  private readonly statusLine: StatusLine;
  private readonly ending = Promise.withResolvers<void>();
  private firstPress?: { hint: string; timer: Timer };
  private queueing = false;

  constructor(
    readonly stage: Stage,
    readonly agent: Agent,
  ) {
    this.view = new ConversationView(stage, agent);
    this.attention = new Attention(stage, agent);
    this.statusLine = new StatusLine(stage, agent);
    this.history = new PromptHistory(stage.config);
    this.composer = new Composer(stage, {
      history: this.history,
      commands: () => allCommands(agent),
      submit: (text) => this.submit(text),
    });
  }

  /** Shows the conversation, sends `opening` if there is one, and resolves when the person leaves. */
  run(opening: string): Promise<void> {
    const { stage, agent } = this;
    stage.onActivity = () => this.attention.cancel();
    agent.subscribe((event, session) => void this.attempt(() => this.take(event, session)));
    this.introduce();
    this.attempt(() => agent.start());
    if (opening) this.send(opening);
    stage.present(this);
    return this.ending.promise;
  }

  quit(): void {
    this.ending.resolve();
  }

  get hasDraft(): boolean {
    return !this.composer.isEmpty;
  }

  handle(key: Key): void {
    this.attempt(() => handleKey(this, key));
  }

  render(dialog: string[] | undefined): string[] {
    const above = [...this.view.render(dialog !== undefined), ...this.stage.gap];
    if (dialog) {
      const isTyping = this.hasDraft && !this.stage.dialogs.hasFocus;
      return [...above, ...dialog, ...(isTyping ? this.composer.render("") : [])];
    }
    const placeholder = this.agent.busy ? "Enter steers this turn, Tab queues the next" : "Ask anything, or ? for help";
    return [...above, ...this.composer.render(placeholder), ...(this.composer.isCompleting ? [] : this.footer())];
  }

  async requestPermission(question: PermissionQuestion, signal: AbortSignal): Promise<PermissionAnswer> {
    const { askPermission } = await import("./dialogs/permission.ts");
    this.attention.expect("permission_prompt", `rein needs your permission to use ${question.call.tool.name}`);
    const asker = this.view.describeSubagent(question.session);
    return this.stage.dialogs.ask((exchange) => askPermission(exchange, question, asker), signal);
  }

  async elicit(question: Elicitation, signal: AbortSignal): Promise<ElicitationAnswer> {
    const { askElicitation } = await import("./dialogs/elicitation.ts");
    this.attention.expect("elicitation_dialog", `The MCP server ${question.server} needs your answer`);
    return this.stage.dialogs.ask((exchange) => askElicitation(exchange, question), signal);
  }

  /** Acts on a line as if it had been typed: a prompt, a `/command` or a `!command`. */
  send(text: string, { queue = false, silent = false }: SendOptions = {}): void {
    const { agent, stage, view } = this;
    const uuid = crypto.randomUUID();
    const echo = (): void => {
      if (!silent && !view.echoed.has(uuid)) stage.print(renderPrompt(text, stage));
      view.echoed.add(uuid);
    };
    const invoked = parseCommand(text);
    const immediate = invoked && immediateCommand(this, invoked);
    const shellCommand = text.startsWith("!") ? text.slice(1).trim() : "";
    const steers = agent.busy && !queue && !invoked && !shellCommand;
    if (immediate || !agent.busy) echo();
    else if (shellCommand) view.notice("info", `${text} will run after this turn.`);

    this.attempt(async () => {
      if (immediate) await immediate();
      else if (steers) agent.steer(text);
      else {
        const result = await (shellCommand ? agent.runShell(shellCommand) : agent.prompt(text, uuid));
        if (result?.rounds === 0 && result.text) {
          echo();
          this.showOutput(result, shellCommand !== "");
        }
      }
      view.echoed.delete(uuid);
    });
  }

  queueDraft(): void {
    this.queueing = true;
    this.composer.handle({ name: "enter", data: "\r" });
    this.queueing = false;
  }

  /** Prints a command's answer, which may hold text from anywhere. */
  say(text: string): void {
    this.stage.print(text ? wrap(printable(text), this.stage.columns, { first: "  " }) : []);
  }

  /** True for the second of two presses. The first shows `hint` in the footer. */
  isSecondPress(hint: string): boolean {
    const forget = (): void => {
      clearTimeout(this.firstPress?.timer);
      this.firstPress = undefined;
      this.stage.screen.update();
    };
    const isSecond = this.firstPress?.hint === hint;
    forget();
    if (!isSecond) this.firstPress = { hint, timer: setTimeout(forget, this.stage.limits.doublePressMs) };
    return isSecond;
  }

  private submit(text: string): void {
    const { options, secrets } = this.agent.runtime;
    this.send(text, { queue: this.queueing });
    if (options.persist) this.history.add(secrets.mask(text));
  }

  private showOutput({ text }: TurnResult, isShell: boolean): void {
    if (isShell) this.stage.screen.print(renderOutput(outputLines(text), this.stage));
    else this.say(text);
  }

  /** A failure is shown, and never takes the screen down. */
  private async attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.view.notice("error", messageOf(error));
    }
    this.stage.screen.update();
  }

  private take(event: AgentEvent, session: Session): void {
    this.view.take(event, session);
    if (session.subagent) return;
    this.statusLine.take(event);
    if (event.type === "reset") this.introduce();
    else if (event.type === "changed" && !this.agent.busy) this.stage.screen.draw();
    else if (event.type === "turn_end" && event.result.rounds > 0) {
      this.attention.expect("idle_prompt", "rein is waiting for your input");
    }
  }

  private introduce(): void {
    const { stage } = this;
    const { model, root, transcript } = this.agent.session;
    const title = transcript.state("title");
    const place = shortPath(root, { paths: stage.config.paths });
    const facts = [model.displayName, place, title ? `${title}` : ""];
    const name = `${accent(bold("rein"))} ${muted(version)}`;
    stage.print([clip(dotted(name, ...facts.map((fact) => muted(printable(fact)))), stage.columns)]);
    if (transcript.live.some((entry) => isPrompt(entry) || entry.type === "compaction")) this.view.replay();
    if (transcript.path && dirname(transcript.path) !== stage.config.paths.projectState) {
      this.view.notice("warning", `This conversation began in another directory, and goes on in ${place}.`);
    }
  }

  private footer(): string[] {
    const { agent, firstPress, statusLine } = this;
    if (firstPress) return [yellow(`  ${firstPress.hint}`)];
    if (!statusLine.rows) return [renderFooter(agent, this.stage.columns)];
    const { mode } = agent.session;
    return mode === "default" ? statusLine.rows : [...statusLine.rows, `  ${modeLabel(mode)}`];
  }
}
