import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Random, ToolCall, World } from "../../test/support/index.ts";

const FILE_COUNT = 8;
const FILE_LINES = 400;

/** Crashes or hangs when the command says so. */
const HOOK = `case $(cat) in *crash-hook*) ulimit -c 0; kill -s SEGV $$;; *slow-hook*) echo hook >>"$LEDGER.waits"; sleep 600;; esac`;

/**
 * The project, and the calls that the model makes in it. Each command and MCP call writes its id in a ledger, which
 * is off the disk that fills. Each file repeats one id on every line, so a torn write shows.
 */
export class Work {
  private count = 0;

  /** The ids of the Write and Edit calls. */
  readonly edits = new Set<string>();

  constructor(
    private readonly world: World,
    private readonly random: Random,
    private readonly ledger: string,
  ) {
    for (let index = 0; index < FILE_COUNT; index++) world.write({ [`files/${index}.txt`]: contentFor("start") });
    world.write({ [ledger]: "", [`${ledger}.waits`]: "" });
    const flaky = { command: process.execPath, args: [join(import.meta.dir, "mcp-server.ts"), ledger] };
    world.write({ "~/.claude.json": { mcpServers: { flaky } } });
    world.env.LEDGER = ledger;
    world.settings("rein", {
      permissions: { allow: ["Bash", "Edit", "Write", "mcp__flaky"] },
      hooks: { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: HOOK }] }] },
      limits: { retryDelayMs: 1, streamIdleTimeoutMs: 1000 },
    });
  }

  /** The ids of the calls that ran, in order. */
  get ran(): string[] {
    return readFileSync(this.ledger, "utf8").split("\n").slice(0, -1);
  }

  /** How many slow commands and hooks have begun. */
  get waits(): number {
    return readFileSync(`${this.ledger}.waits`, "utf8").split("\n").length;
  }

  any(): ToolCall[] {
    return this.random.pick([
      () => [this.command()],
      () => [this.command(`seq ${this.random.int(1, 3000)}`)],
      () => [this.note(), this.command()],
      () => [this.call("Grep", { pattern: "start|toolu", path: "files" }), this.call("Glob", { pattern: "**/*.txt" })],
      () => this.change(),
    ])();
  }

  command(then = "true"): ToolCall {
    const id = this.nextId();
    return { id, name: "Bash", input: { command: `echo ${id} >>"$LEDGER"; ${then}` } };
  }

  slowCommand(): ToolCall {
    return this.command(`sleep 600 & echo command >>"$LEDGER.waits"; sleep 600`);
  }

  note(crash = false): ToolCall {
    const id = this.nextId();
    return { id, name: "mcp__flaky__note", input: { id, crash } };
  }

  change(): ToolCall[] {
    const file_path = this.world.path(`files/${this.random.int(0, FILE_COUNT - 1)}.txt`);
    const read = this.call("Read", { file_path });
    const version = this.nextId();
    if (this.random.chance()) return [read, this.call("Write", { file_path, content: contentFor(version) })];
    const old_string = readFileSync(file_path, "utf8").split("\n", 1)[0];
    return [read, this.call("Edit", { file_path, old_string, new_string: version, replace_all: true })];
  }

  /** Files that are missing or not whole, temporary ones included. */
  tornFiles(): string[] {
    const expected = Array.from({ length: FILE_COUNT }, (_, index) => `${index}.txt`);
    return [...new Set([...expected, ...readdirSync(this.world.path("files"))])].filter((name) => {
      if (!this.world.exists(`files/${name}`)) return true;
      const text = this.world.read(`files/${name}`);
      return text !== contentFor(text.split("\n", 1)[0] ?? "");
    });
  }

  private call(name: string, input: object): ToolCall {
    const id = this.nextId();
    if (name === "Write" || name === "Edit") this.edits.add(id);
    return { id, name, input };
  }

  private nextId(): string {
    return `toolu_${++this.count}x`;
  }
}

function contentFor(version: string): string {
  return `${version}\n`.repeat(FILE_LINES);
}
