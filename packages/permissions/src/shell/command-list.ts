// The simple commands of a line, with those that they launch in turn.
import { basename } from "node:path";
import type { Findings } from "./findings.ts";
import { builtinEvaluatesData, UNSETTLING, variablesSetBy } from "./hazards.ts";
import { type Launch, launchOf } from "./launchers.ts";
import { listingOf } from "./listings.ts";
import { changeDirectory, either, type Flow, type Places, staying, union } from "./places.ts";
import type { Command } from "./script.ts";
import { type Arg, writtenText } from "./words.ts";

/** The walk over the syntax that finds the commands. */
interface Walk {
  /** Throws a RangeError once the line has taken too many. */
  countStep(): void;
  readText(text: string, places: Places): Flow;
}

const MAX_MOVES = 100;
/** Syntax that dash splits in other places: there, `[[ a || b ]]` runs `b`. */
const BASH_ONLY = /\$['"[]|\[\[|(?<!\$)\(\(|&>|(?<!\$)\{\S*(,|\.\.)/;

export class CommandList {
  readonly commands: Command[] = [];
  /** How often the current shell has changed directory. */
  moves = 0;
  #allMoves = 0;
  #carried = false;

  constructor(
    private readonly env: Record<string, string>,
    private readonly settled: boolean,
    private readonly findings: Findings,
    private readonly walk: Walk,
  ) {}

  /** Adds a command, and after it all that it launches. */
  add(draft: Omit<Command, "name" | "role">): Flow {
    this.walk.countStep();
    const { findings } = this;
    const { directory } = draft;
    const [program, ...args] = draft.args;
    const here = staying([directory]);
    if (!program) return here;
    // `"$BIN/tool"` is `tool`, wherever it lives. To zsh, `=tool` is the tool's path.
    const path = program.value ?? (program.single ? /\/([\w.+-]+)$/.exec(program.sketch)?.[1] : undefined);
    const name = path === undefined ? undefined : basename(path).replace(/^=/, "");
    const command: Command = { ...draft, name, role: this.#carried ? "carried" : "own" };
    this.commands.push(command);
    if (name === undefined || (program.glob && name !== "[")) {
      findings.doubts.push(`the program ${program.text} is chosen as it runs`);
    }
    if (name === undefined) return here;

    findings.evaluates ||= builtinEvaluatesData(name, args);
    findings.assigned.push(...variablesSetBy(name, args));
    if (/^(cd|pushd|popd)$/.test(name)) return this.#move(name, args, directory);
    const launch = launchOf(name, args);
    return launch ? this.#addLaunched(launch, command, name) : here;
  }

  #addLaunched(launch: Launch, command: Command, name: string): Flow {
    const { directory, input } = command;
    const fed = typeof input === "object" ? [input] : [];
    const scripts = launch.readsInput ? fed : (launch.scripts ?? []);
    const blind = launch.readsInput && fed.length === 0;
    if (launch.hidden || blind || scripts.some(({ value }) => value === undefined)) {
      this.findings.doubts.push(`${name} runs commands that cannot be seen beforehand`);
    }
    const lister = name === "find" ? command : command.fedBy;
    const carried = this.#carried;
    const passes = launch.transparent === true && command.args[0]?.value === name;
    if (passes && !carried) command.role = "wrapper";
    this.#carried ||= !passes;
    const places = launch.moves ? [directory, undefined] : [directory];
    const assignments = [...command.assignments, ...(launch.assignments ?? []).map((arg) => writtenText([arg]))];
    const flows = [
      ...places.flatMap((place) =>
        (launch.commands ?? []).map((args) =>
          this.add({
            args: args.map((arg) =>
              arg.hole && lister && !launch.moves && listingOf(lister) ? { ...arg, listedBy: lister } : arg,
            ),
            directory: place,
            assignments,
            wrappedBy: command,
            input: name === "xargs" ? "file" : input,
          }),
        ),
      ),
      ...scripts.map(({ sketch }) => this.#addScript(sketch, places, name)),
    ];
    this.#carried = carried;
    const sameShell = /^(eval|builtin|command|source|\.|trap)$/.test(name);
    return staying(sameShell ? union([directory], ...flows.map(either)) : [directory]);
  }

  #addScript(text: string, places: Places, runner: string): Flow {
    if (UNSETTLING.test(text) && this.settled) this.findings.doubts.push(`${runner} changes how paths are expanded`);
    if (/^(da|a|c|tc|fi)?sh$/.test(runner) && BASH_ONLY.test(text)) {
      this.findings.doubts.push(`${runner} may read its script differently from bash`);
    }
    return this.walk.readText(text, places);
  }

  #move(name: string, args: Arg[], from: string | undefined): Flow {
    this.moves++;
    if (!this.settled || ++this.#allMoves > MAX_MOVES) return { ok: [undefined], failed: [from] };
    const disturbed = this.commands.some((command) => /^(rm|rmdir|mv|chmod|git)$/.test(command.name ?? ""));
    return changeDirectory(name, args, { from, env: this.env, disturbed });
  }
}
