import type { Stage } from "../stage.ts";
import type { Frame } from "../terminal/screen.ts";
import type { Key } from "../terminal/tty.ts";
import { inverse, muted, yellow } from "../text/style.ts";

export interface Dialog {
  fullscreen?: boolean;
  /** `focused` is false while keys still go to the draft. */
  render(focused: boolean): string[];
  hint?: string;
  handle(key: Key): void;
}

/** One exchange with the person, of one dialog or several in a row. */
export interface Exchange {
  readonly stage: Stage;
  show<Answer>(create: (answer: (value: Answer) => void) => Dialog): Promise<Answer>;
}

interface Turn {
  dialog?: Dialog;
  /** Whether keys are known to be meant for it: the person opened it, or has begun to answer. */
  engaged: boolean;
  /** Whether it has been on the screen, with no typing, for long enough to have been seen. */
  armed: boolean;
  begin(): void;
}

const ANSWERING_KEY = /^(up|down|enter|space|[1-9])$/;
const CANCELLING_KEY = /^(escape|ctrl\+c)$/;

/** Shows one exchange at a time, and keeps keys that were meant for the draft from answering it. */
export class DialogQueue {
  private turns: Turn[] = [];
  private guard?: Timer;

  constructor(private readonly stage: Stage) {}

  get isOpen(): boolean {
    return this.turns[0]?.dialog !== undefined;
  }

  get hasFocus(): boolean {
    const turn = this.turns[0];
    return this.isOpen && (turn?.engaged === true || (turn?.armed === true && !this.stage.scene?.hasDraft));
  }

  /** Runs an exchange that the person asked for. It goes ahead of any question. */
  open<Result>(run: (exchange: Exchange) => Promise<Result>): Promise<Result> {
    return this.enter(run, true);
  }

  /** Runs an exchange that the person did not expect, after those before it. An abort withdraws it. */
  ask<Result>(run: (exchange: Exchange) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return this.enter(run, false, signal);
  }

  render(): Frame | undefined {
    const [turn, ...waiting] = this.turns;
    if (!turn?.dialog) return undefined;
    const { dialog } = turn;
    const rows = dialog.render(this.hasFocus);
    if (dialog.fullscreen) {
      const notice = inverse(yellow(" A question is waiting. Press q to see it. "));
      return { rows: waiting.length > 0 ? rows.with(-1, notice) : rows, fullscreen: true };
    }
    const unfocused = this.stage.scene?.hasDraft ? yellow("Your typing goes to the draft. Tab to answer") : "";
    const hint = this.hasFocus ? muted(dialog.hint ?? "") : unfocused;
    return {
      rows: [
        ...rows,
        ...this.stage.gap,
        `  ${hint}${waiting.length > 0 ? yellow(`  ${waiting.length} more waiting`) : ""}`,
      ],
    };
  }

  /** False if the key is the draft's. */
  handle(key: Key): boolean {
    const turn = this.turns[0];
    if (!turn?.dialog) return false;
    if (!turn.engaged) {
      if (key.name === "tab") {
        turn.engaged = turn.armed;
        return true;
      }
      if (!turn.armed) this.restartGuard();
      const answers = this.hasFocus && ANSWERING_KEY.test(key.name);
      if (!answers && !CANCELLING_KEY.test(key.name)) return key.name === "enter";
      turn.engaged = true;
    }
    turn.dialog.handle(key);
    return true;
  }

  private async enter<Result>(
    run: (exchange: Exchange) => Promise<Result>,
    engaged: boolean,
    signal?: AbortSignal,
  ): Promise<Result> {
    signal?.throwIfAborted();
    const { stage } = this;
    const reached = Promise.withResolvers<void>();
    const withdrawn = Promise.withResolvers<never>();
    const withdraw = (): void => withdrawn.reject(signal?.reason);
    const turn: Turn = { engaged, armed: false, begin: reached.resolve };
    const show: Exchange["show"] = (create) =>
      new Promise((resolve) => {
        turn.dialog = create(resolve);
        this.restartGuard();
        stage.screen.update();
      });

    signal?.addEventListener("abort", withdraw);
    if (engaged) this.turns.unshift(turn);
    else this.turns.push(turn);
    try {
      if (this.turns[0] !== turn) await Promise.race([reached.promise, withdrawn.promise]);
      return await Promise.race([run({ stage, show }), withdrawn.promise]);
    } finally {
      signal?.removeEventListener("abort", withdraw);
      const wasShown = this.turns[0] === turn;
      this.turns = this.turns.filter((other) => other !== turn);
      if (wasShown) this.restartGuard();
      this.turns[0]?.begin();
      stage.screen.update();
    }
  }

  /** Makes the open question wait again before it takes keys. */
  restartGuard(): void {
    clearTimeout(this.guard);
    const turn = this.turns[0];
    if (!turn || turn.engaged) return;
    turn.armed = false;
    this.guard = setTimeout(() => {
      turn.armed = true;
      this.stage.screen.update();
    }, this.stage.limits.dialogGuardMs);
  }
}
