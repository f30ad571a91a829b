import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { killTree, type Launch } from "./process.ts";
import { until } from "./wait.ts";

export interface TerminalSize {
  columns: number;
  rows: number;
}

const TMUX_CONFIG = `
set -g status off
set -g history-limit 50000
set -g default-terminal tmux-256color
set -s escape-time 0
`;

// The shell outlives the program, so the last screen stays as the program left it. Its trap survives Ctrl+C and,
// unlike an ignored signal, is not inherited.
const KEEP_SCREEN = `trap : INT QUIT; status=$1; shift; "$@"; echo $? > "$status"; while :; do sleep 1000; done`;

/** A program in a real terminal: a tmux server of its own, on a private socket. */
export class Terminal {
  private readonly socket: string;
  private readonly statusFile: string;
  private readonly env: Record<string, string>;
  private readonly serverPid: number;

  constructor({ command, cwd, env, directory, columns, rows }: Launch & TerminalSize & { directory: string }) {
    this.socket = join(directory, "socket");
    this.statusFile = join(directory, "status");
    this.env = env;
    const config = join(directory, "tmux.conf");
    const launcher = join(directory, "launch.sh");
    writeFileSync(config, TMUX_CONFIG);
    // Through a file, because tmux gives its own meaning to some arguments, such as one that ends in ";".
    const words = [this.statusFile, ...command].map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
    writeFileSync(launcher, `set -- ${words.join(" ")}\n${KEEP_SCREEN}\n`);
    const session = ["new-session", "-d", "-P", "-F", "#{pid}", "-x", `${columns}`, "-y", `${rows}`, "-c", cwd];
    this.serverPid = Number(this.tmux(["-f", config, ...session, "/bin/sh", launcher]));
  }

  /** Sends text as keystrokes. */
  type(text: string): void {
    this.sendBuffer(text, ["-r"]);
  }

  /** Presses keys by their tmux names: `Enter`, `Escape`, `Up`, `Tab`, `BTab`, `BSpace`, `C-c`, `M-Enter`. */
  press(...keys: string[]): void {
    this.tmux(["send-keys", ...keys]);
  }

  /** Types a line and presses Enter. */
  submit(text: string): void {
    this.type(text);
    this.press("Enter");
  }

  /** Pastes as a terminal does: bracketed if the program asked for that, with newlines as carriage returns. */
  paste(text: string): void {
    this.sendBuffer(text, ["-p"]);
  }

  resize(columns: number, rows: number): void {
    this.tmux(["resize-window", "-x", `${columns}`, "-y", `${rows}`]);
  }

  /** What is visible now. With `colors`, styles are kept as escape sequences. */
  screen({ colors = false } = {}): string {
    return this.tmux(["capture-pane", "-p", ...(colors ? ["-e"] : [])]).trimEnd();
  }

  /** All that has scrolled away, then the screen. */
  scrollback({ colors = false } = {}): string {
    return this.tmux(["capture-pane", "-p", "-S", "-", ...(colors ? ["-e"] : [])]).trimEnd();
  }

  /** What selecting everything would copy: rows that the terminal wrapped are joined, and padding is kept. */
  selection(): string {
    return this.tmux(["capture-pane", "-p", "-J", "-S", "-"]);
  }

  /** Looks back through the scrollback, as a person does with the wheel. */
  scrollUp(rows: number): void {
    this.tmux(["copy-mode", ";", "send-keys", "-X", "-N", `${rows}`, "cursor-up"]);
  }

  /** Closes the window under the program. */
  hangUp(): void {
    this.tmux(["new-window", "sleep 1000", ";", "kill-window", "-a"]);
  }

  /** Counted from 0 at the top left. */
  cursor(): { x: number; y: number; visible: boolean } {
    const [x, y, flag] = this.format("#{cursor_x} #{cursor_y} #{cursor_flag}").split(" ");
    return { x: Number(x), y: Number(y), visible: flag === "1" };
  }

  /** Expands a tmux format, such as `#{pane_title}`, `#{alternate_on}` or `#{pane_pid}`. */
  format(template: string): string {
    return this.tmux(["display-message", "-p", template]).trimEnd();
  }

  /** Waits until the screen shows `wanted`, and returns that screen. */
  waitFor(wanted: string | RegExp): Promise<string> {
    return this.waitForScreen(wanted, true);
  }

  waitForGone(unwanted: string | RegExp): Promise<string> {
    return this.waitForScreen(unwanted, false);
  }

  /** Waits for the program to end, and returns its status as a shell reports it. */
  async waitForExit(): Promise<number> {
    const status = (): string => (existsSync(this.statusFile) ? readFileSync(this.statusFile, "utf8") : "");
    return Number(await until(status, { explain: () => `the program to exit. The screen:\n${this.screen()}` }));
  }

  destroy(): Promise<void> {
    return killTree(this.serverPid);
  }

  private async waitForScreen(pattern: string | RegExp, isWanted: boolean): Promise<string> {
    let screen = "";
    const isReady = (): boolean => {
      screen = this.screen();
      return (typeof pattern === "string" ? screen.includes(pattern) : pattern.test(screen)) === isWanted;
    };
    await until(isReady, { explain: () => `${pattern} to ${isWanted ? "appear" : "go"}. The screen:\n${screen}` });
    return screen;
  }

  private sendBuffer(text: string, flags: string[]): void {
    this.tmux(["load-buffer", "-", ";", "paste-buffer", "-d", ...flags], text);
  }

  private tmux(args: string[], input?: string): string {
    const stdin = input === undefined ? "ignore" : Buffer.from(input);
    const { success, stdout, stderr } = Bun.spawnSync(["tmux", "-u", "-S", this.socket, ...args], {
      env: this.env,
      stdin,
    });
    if (!success) throw new Error(`tmux ${args.join(" ")}: ${stderr}`);
    return stdout.toString();
  }
}
