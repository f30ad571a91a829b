import { parseKey } from "@earendil-works/pi-tui/dist/keys.js";
import { StdinBuffer } from "@earendil-works/pi-tui/dist/stdin-buffer.js";
import { parseOscColorResponse } from "@earendil-works/pi-tui/dist/terminal-colors.js";
import { reportBackground } from "../text/style.ts";

export interface Key {
  /** As the terminal sent it. */
  data: string;
  /** Such as `enter`, `ctrl+c`, `a` or `paste`. */
  name: string;
}

/** Bracketed paste, and the two protocols that tell Shift+Enter from Enter. */
const MODES_ON = "\x1b[?2004h\x1b[>1u\x1b[>4;1m";
const MODES_OFF = "\x1b[?2004l\x1b[<u\x1b[>4m\x1b[?7h\x1b[?25h\x1b[0m";

/** The terminal device: its modes, its size and its keys. */
export class Tty {
  private held = false;

  constructor(onKey: (key: Key) => void) {
    const sequences = new StdinBuffer();
    sequences.on("paste", (text) => onKey({ name: "paste", data: `\x1b[200~${text}\x1b[201~` }));
    sequences.on("data", (data) => {
      const color = parseOscColorResponse(data)?.rgb;
      if (color) reportBackground([color.r, color.g, color.b]);
      else onKey({ data, name: parseKey(data) ?? "" });
    });
    process.stdin.setEncoding("utf8").on("data", (chunk: string) => sequences.process(chunk));
    // A terminal that closes does not always send the signal itself.
    let hungUp = false;
    const hangUp = (): void => {
      if (!hungUp) process.kill(process.pid, "SIGHUP");
      hungUp = true;
    };
    process.once("SIGHUP", () => {
      hungUp = true;
    });
    process.stdin.on("end", hangUp).on("error", hangUp);
    process.stdout.on("error", hangUp);
    this.acquire();
  }

  /** Not on a path that may exit at once: the answer would land in the shell. */
  askBackground(): void {
    this.write("\x1b]11;?\x1b\\");
  }

  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  onResize(listener: () => void): void {
    process.stdout.on("resize", listener);
  }

  write(text: string): void {
    process.stdout.write(text);
  }

  acquire(): void {
    this.held = true;
    process.stdin.setRawMode(true).resume();
    this.write(MODES_ON);
  }

  release(): void {
    if (!this.held) return;
    this.held = false;
    this.write(MODES_OFF);
    process.stdin.pause().setRawMode(false);
  }
}
