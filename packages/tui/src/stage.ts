import type { Config, Limits } from "@rein/settings";
import { DialogQueue } from "./dialogs/queue.ts";
import { type Frame, Screen } from "./terminal/screen.ts";
import { type Key, Tty } from "./terminal/tty.ts";
import type { Page } from "./text/markdown.ts";
import { configureStyles, muted } from "./text/style.ts";

/** Below this height, dialogs do without blank rows. */
const ROOMY_ROWS = 20;

/** What the stage shows and gives keys to, apart from dialogs. */
export interface Scene {
  /** Whether the person has written something that is not sent yet. */
  readonly hasDraft: boolean;
  /** `dialog` is the open dialog's rows, if there is one. */
  render(dialog: string[] | undefined): string[];
  handle(key: Key): void;
}

/** The terminal with its dialogs. It needs no agent, so the questions that come before one can use it too. */
export class Stage implements Page {
  readonly tty: Tty;
  readonly screen: Screen;
  readonly dialogs = new DialogQueue(this);
  scene?: Scene;
  onActivity?: () => void;
  private lastBlockWasTight = false;
  private readonly typedAhead: Key[] = [];
  private lent = false;
  private drawQueued = false;

  constructor(
    public config: Config,
    private readonly verboseFlag = false,
  ) {
    configureStyles(config);
    this.tty = new Tty((key) => this.handle(key));
    this.screen = new Screen(
      this.tty,
      () => this.config,
      () => this.frame(),
    );
    // A local server may take long to load its model.
    setTimeout(() => this.scene ?? this.screen.update(), config.limits.spinnerFrameMs);
    process.on("exit", () => this.close());
    // Exiting restores the terminal, as dying of the signal would not. A scene's owner has more to close first.
    process.once("SIGHUP", () => this.scene ?? process.exit(129));
    process.once("SIGTERM", () => this.scene ?? process.exit(143));
    process.on("SIGINT", () => this.lent || process.kill(process.pid, "SIGTERM"));
  }

  get columns(): number {
    return this.tty.columns;
  }

  /** A blank row, if the screen can spare one. */
  get gap(): string[] {
    return this.tty.rows < ROOMY_ROWS ? [] : [""];
  }

  get verbose(): boolean {
    return this.verboseFlag || this.config.settings.verbose === true;
  }

  get limits(): Limits {
    return this.config.limits;
  }

  present(scene: Scene): void {
    this.scene = scene;
    this.tty.askBackground();
    for (const key of this.typedAhead.splice(0)) scene.handle(key);
  }

  /** Adds a block to the scrollback, after a blank row. `tight` blocks that follow each other have none between. */
  print(rows: readonly string[], { tight = false } = {}): void {
    if (rows.length === 0) return;
    if (!(tight && this.lastBlockWasTight)) this.screen.print([""]);
    this.lastBlockWasTight = tight;
    this.screen.print(rows);
  }

  /** Gives the terminal to something else, such as an editor, for as long as `work` takes. */
  async lend<Result>(work: () => Promise<Result>): Promise<Result> {
    this.close();
    this.lent = true;
    try {
      return await work();
    } finally {
      this.lent = false;
      this.tty.acquire();
      // A question that came meanwhile has not been seen.
      this.dialogs.restartGuard();
      // A program in the background is not told when the size changes.
      process.kill(process.pid, "SIGWINCH");
      this.screen.resume();
    }
  }

  close(): void {
    this.screen.pause();
    this.tty.release();
  }

  private giveToScene(key: Key): void {
    if (this.scene) this.scene.handle(key);
    else if (key.name === "ctrl+c") process.exit(130);
    else if (!this.dialogs.isOpen) this.typedAhead.push(key);
  }

  private frame(): Frame {
    const dialog = this.dialogs.render();
    if (dialog?.fullscreen) return dialog;
    return { rows: this.scene?.render(dialog?.rows) ?? [...this.gap, ...(dialog?.rows ?? [muted("Starting…")])] };
  }

  private handle(key: Key): void {
    this.onActivity?.();
    if (key.name === "ctrl+z") void this.lend(async () => process.kill(0, "SIGTSTP"));
    else if (!this.dialogs.handle(key)) this.giveToScene(key);
    if (this.drawQueued) return;
    // Once for all the keys of one read.
    this.drawQueued = true;
    queueMicrotask(() => {
      this.drawQueued = false;
      this.screen.draw();
    });
  }
}
