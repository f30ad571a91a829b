// Reads a command line into the simple commands that it can run, each with the directories it can run in.
import { basename } from "node:path";
import {
  type Command as CommandNode,
  forEachChild,
  parse,
  type Redirect as RedirectNode,
  type SyntaxNode,
} from "unbash";
import { Findings } from "./findings.ts";
import { builtinEvaluatesData, variablesSetBy } from "./hazards.ts";
import { launchOf } from "./launchers.ts";
import { listingOf } from "./listings.ts";
import { changeDirectory, either, type Flow, type Places, staying, union } from "./places.ts";
import { type Arg, assignedValue, expandWord, knownArg, type WordScope, writtenText } from "./words.ts";

export interface Command {
  /** The program's name without its directory. Undefined when it is computed. */
  name: string | undefined;
  /** The program, then its arguments. */
  args: Arg[];
  /** The `NAME=value` words before it. */
  assignments: string[];
  /** Undefined after a `cd` that cannot be followed. */
  directory: string | undefined;
  /** `wrapper` only passes on to the next command; `carried` is run by a program that needs approval itself. */
  role: "own" | "wrapper" | "carried";
  wrappedBy?: Command;
  /** What it gets on standard input, if the line says. */
  input?: "pipe" | "file" | Arg;
  /** The command whose output alone is that pipe. */
  fedBy?: Command;
}

export interface Redirect {
  writes: boolean;
  target: Arg;
  directory: string | undefined;
}

export interface Script extends Pick<Findings, "doubts" | "cautions" | "variables" | "unreadable"> {
  commands: Command[];
  redirects: Redirect[];
  /** Pipelines and commands with their redirections, as written, for rules such as `curl * | sh`. */
  phrases: string[];
}

export interface ScriptScope {
  cwd: string;
  env: Record<string, string>;
  maxGlobEntries?: number;
}

type Pipe = { from: Command | undefined };

const MAX_STEPS = 50_000;
const MAX_MOVES = 100;
const MAX_NESTING = 16;
const MAX_UNROLLED = 200;

/** A line that holds these may change what `~`, `cd` or a glob means. */
const UNSETTLING = /\b((HOME|PWD|CDPATH|GLOBIGNORE)\+?=|(shopt|setopt)\b|IFS=\S|(pwd|cat|cd|git|mktemp) ?\(\))/;
const UNSETTLING_VARIABLE = /^(HOME|PWD|CDPATH|GLOBIGNORE|IFS)$/;
/** The shell gives these values of its own. */
const SELF_SETTING =
  /^(_|BASH\w*|REPLY|OPT\w+|MAPFILE|OLDPWD|\w*(RANDOM|SECONDS|STATUS|UID|PID)|LINENO|status|\w*path)$/;
/** Syntax that dash splits in other places: there, `[[ a || b ]]` runs `b`. */
const BASH_ONLY = /\$['"[]|\[\[|(?<!\$)\(\(|&>|(?<!\$)\{\S*(,|\.\.)/;

export function readScript(source: string, scope: ScriptScope): Script {
  const settled = !UNSETTLING.test(source.replace(/["'\\]/g, ""));
  const first = new Reader(scope, settled);
  const script = first.read(source);
  if (!settled) return script;
  if (first.findings.assigned.some((name) => UNSETTLING_VARIABLE.test(name))) {
    return new Reader(scope, false).read(source);
  }
  const constants = first.constants();
  if (constants.size === 0) return script;
  const second = new Reader(scope, true, constants);
  const followed = second.read(source);
  // With the values known, more of the line can be read, and that may set them again.
  const kept = constants.isSubsetOf(second.constants());
  return kept && !second.findings.assigned.some((name) => UNSETTLING_VARIABLE.test(name)) ? followed : script;
}

class Reader {
  readonly findings: Findings;
  readonly #commands: Command[] = [];
  readonly #redirects: Redirect[] = [];
  readonly #phrases: string[] = [];
  /** The values that are certain at the point being read. */
  #variables = new Map<string, string>();
  #source = "";
  #nesting = 0;
  #carried = false;
  #steps = 0;
  /** How often the current shell has changed directory. */
  #moves = 0;
  #allMoves = 0;
  #hasFunctions = false;

  constructor(
    private readonly scope: ScriptScope,
    private readonly settled: boolean,
    /** The variables whose assignments are followed. */
    private readonly followed: ReadonlySet<string> = new Set(),
  ) {
    this.findings = new Findings(scope.env);
    if (settled && scope.env.HOME) this.#variables.set("HOME", scope.env.HOME);
  }

  read(source: string): Script {
    const { findings } = this;
    try {
      if (source.includes("\0")) findings.giveUp("it holds a NUL character");
      this.#parse(source, [this.scope.cwd]);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      findings.giveUp("it is too long or nested too deeply");
    }
    findings.conclude();
    return { ...findings, commands: this.#commands, redirects: this.#redirects, phrases: this.#phrases };
  }

  /** The variables that the line sets just once, so that they keep the value that it shows. */
  constants(): Set<string> {
    const { assigned, evaluates } = this.findings;
    if (evaluates || this.#hasFunctions) return new Set();
    const times = Map.groupBy(assigned, (name) => name);
    return new Set(assigned.filter((name) => times.get(name)?.length === 1 && !SELF_SETTING.test(name)));
  }

  #parse(source: string, places: Places): Flow {
    if (++this.#nesting > MAX_NESTING) throw new RangeError();
    const outer = this.#source;
    this.#source = source;
    const flow = this.#visit(parse(source), places);
    this.#source = outer;
    this.#nesting--;
    return flow;
  }

  #visit(node: SyntaxNode, places: Places, pipe?: Pipe): Flow {
    if (++this.#steps > MAX_STEPS) throw new RangeError();
    this.findings.notice(node);
    if (/^(Pipeline|AndOr|Command)$/.test(node.type)) this.#phrases.push(this.#source.slice(node.pos, node.end));
    switch (node.type) {
      case "Script": {
        const outer = this.#source;
        this.#source = node.source ?? outer;
        const flow = this.#sequence(node.commands, places);
        this.#source = outer;
        return flow;
      }
      case "CompoundList":
        return this.#sequence(node.commands, places);
      case "Statement":
        return node.background
          ? this.#apart(places, () => this.#visit(node.command, places))
          : this.#visit(node.command, places);
      case "AndOr":
        return this.#chain(node, places);
      case "Pipeline":
        return this.#pipeline(node.commands, places);
      case "Command":
        return this.#command(node, places, pipe);
      case "Redirect":
        for (const directory of places) this.#redirect(node, directory);
        return this.#children(node, places);
      case "Redirected":
        for (const redirect of node.redirects) this.#visit(redirect, places);
        return staying(union(places, either(this.#perhaps(() => this.#visit(node.command, places)))));
      case "Function":
        this.#hasFunctions = true;
        this.findings.cautions.push("it defines a function");
        return this.#repeating(places, () => this.#visit(node.body, union(places, [undefined])));
      case "For":
        return this.#loop(node, places);
      case "While":
      case "Select":
      case "ArithmeticFor":
        return this.#repeating(places, (from) => this.#children(node, from));
      case "Subshell":
      case "Coproc":
      case "CommandExpansion":
      case "ArithmeticCommandExpansion":
      case "ProcessSubstitution":
        return this.#apart(places, () => this.#children(node, places));
      default:
        return this.#children(node, places);
    }
  }

  #children(node: SyntaxNode, places: Places): Flow {
    let reached = places;
    forEachChild(node, (child) => {
      const flow = this.#perhaps(() => this.#visit(child, reached));
      if (flow.ok !== reached || flow.failed !== reached) reached = union(reached, either(flow));
    });
    return staying(reached);
  }

  #sequence(statements: readonly SyntaxNode[], places: Places): Flow {
    return statements.reduce((flow, statement) => this.#visit(statement, either(flow)), staying(places));
  }

  #chain({ commands, operators }: Extract<SyntaxNode, { type: "AndOr" }>, places: Places): Flow {
    let certain = this.#variables;
    const visit = (flow: Flow, command: SyntaxNode, index: number): Flow => {
      const onFailure = operators[index - 1] === "||";
      const from = onFailure ? flow.failed : flow.ok;
      const run = (): Flow => this.#visit(command, from.length > 0 ? from : either(flow));
      if (onFailure) this.#variables = certain;
      const next = onFailure ? this.#perhaps(run) : run();
      if (index === 0) certain = this.#variables;
      return onFailure
        ? { ...next, ok: union(flow.ok, next.ok) }
        : { ...next, failed: union(flow.failed, next.failed) };
    };
    const flow = commands.reduce<Flow>(visit, { ok: places, failed: [] });
    this.#variables = certain;
    return flow;
  }

  #pipeline(stages: readonly SyntaxNode[], places: Places): Flow {
    let pipe: Pipe | undefined;
    const flows = stages.map((stage) => {
      const before = this.#commands.length;
      const flow = this.#perhaps(() => this.#visit(stage, places, pipe));
      const plain = stage.type === "Command" && stage.redirects.every(discards);
      pipe = { from: plain && this.#commands.length === before + 1 ? this.#commands[before] : undefined };
      return flow;
    });
    // zsh runs the last command of a pipeline in the current shell.
    return staying(union(places, ...flows.slice(-1).map(either)));
  }

  /** Code that may not run, so the values that it sets are not certain afterwards. */
  #perhaps<Result>(visit: () => Result): Result {
    const variables = this.#variables;
    const result = visit();
    this.#variables = variables;
    return result;
  }

  #withValue(name: string, value: string | undefined): void {
    this.#variables = new Map(this.#variables);
    if (value === undefined) this.#variables.delete(name);
    else this.#variables.set(name, value);
  }

  /** Runs in a shell of its own, so a `cd` there does not last. */
  #apart(places: Places, visit: () => void): Flow {
    const moves = this.#moves;
    this.#perhaps(visit);
    this.#moves = moves;
    return staying(places);
  }

  /** Code that runs any number of times, and may start where its last run left off. */
  #repeating(places: Places, visit: (from: Places) => Flow): Flow {
    const moves = this.#moves;
    const flow = this.#perhaps(() => visit(places));
    if (this.#moves === moves) return staying(places);
    const anywhere = union(places, either(flow), [undefined]);
    this.#perhaps(() => visit(anywhere));
    return staying(anywhere);
  }

  /** Reads the body once for each value, when the values are known and nothing else sets the variable. */
  #loop(node: Extract<SyntaxNode, { type: "For" }>, places: Places): Flow {
    const name = node.name.value;
    for (const word of node.wordlist ?? []) this.#visit(word, places);
    const args = places.flatMap(
      (place) => node.wordlist?.flatMap((word) => expandWord(word, this.#scopeAt(place))) ?? [],
    );
    const values = [...new Set(args.map(({ value }) => value))];
    const known = values.filter((value) => value !== undefined);
    const start = this.findings.assigned.push(name);
    const visitBody = (): Flow => this.#repeating(places, (from) => this.#visit(node.body, from));

    const unrolls =
      this.settled && !this.#hasFunctions && known.length === values.length && known.length <= MAX_UNROLLED;
    const flows = (unrolls ? known : []).map((value) => {
      this.#withValue(name, value);
      return visitBody();
    });
    this.#withValue(name, undefined);
    if (flows.length === 0 || this.findings.evaluates || this.findings.assigned.includes(name, start))
      flows.push(visitBody());
    return staying(union(...flows.map(either)));
  }

  #scopeAt(directory: string | undefined): WordScope {
    const maxGlobEntries = this.settled ? (this.scope.maxGlobEntries ?? 0) : 0;
    const temporaryDirectory = this.scope.env.TMPDIR || "/tmp";
    return { directory, variables: this.#variables, maxGlobEntries, temporaryDirectory };
  }

  #redirect({ operator, descriptor, target: word }: RedirectNode, directory: string | undefined): void {
    const { cautions } = this.findings;
    const number = descriptor?.type === "FileDescriptor" ? descriptor.value : undefined;
    for (const target of word ? expandWord(word, this.#scopeAt(directory)) : []) {
      const duplicates = operator.endsWith("&") && /^(\d+-?|-)$/.test(target.value ?? "");
      // A file opened for reading can be written through /dev/stdout once it sits on that descriptor.
      const crosses = duplicates ? operator === "<&" || /^0/.test(target.head) : operator === "<" && Boolean(number);
      if (crosses && target.value !== "-") cautions.push("it rearranges file descriptors");
      if (/^\/dev\/(tcp|udp)\//.test(target.head)) cautions.push("it opens a network connection");
      if (!duplicates) this.#redirects.push({ writes: operator.includes(">"), target, directory });
    }
  }

  #command(node: CommandNode, places: Places, pipe: Pipe | undefined): Flow {
    this.#children(node, places);
    const assignments = node.prefix.filter((part) => part.type === "Assignment");
    const { name } = node;
    // unbash passes over a stray parenthesis after a command's name.
    if (name && /^[ \t]*\(/.test(this.#source.slice(name.end, name.end + 80)))
      this.findings.giveUp("it cannot be parsed");
    if (!name) {
      for (const assignment of assignments) {
        this.findings.assigned.push(assignment.name);
        if (!this.followed.has(assignment.name) || node.redirects.length > 0) continue;
        const scope = this.#scopeAt(places.length === 1 ? places[0] : undefined);
        this.#withValue(assignment.name, assignedValue(assignment, scope));
      }
      return staying(places);
    }
    const flows = places.map((directory) => {
      const scope = this.#scopeAt(directory);
      const args = [name, ...node.args].flatMap((word) => expandWord(word, scope));
      const input = inputOf(node, scope) ?? (pipe && "pipe");
      const fedBy = input === "pipe" ? pipe?.from : undefined;
      return this.#run({ args, directory, input, fedBy, assignments: assignments.map(({ text }) => text) });
    });
    // A redirection that fails keeps `cd` from running.
    const failed = union(node.redirects.length > 0 ? places : [], ...flows.map((flow) => flow.failed));
    return { ok: union(...flows.map((flow) => flow.ok)), failed };
  }

  #run(draft: Omit<Command, "name" | "role">): Flow {
    if (++this.#steps > MAX_STEPS) throw new RangeError();
    const { doubts } = this.findings;
    const { directory, input } = draft;
    const [program, ...args] = draft.args;
    const here = staying([directory]);
    if (!program) return here;
    // `"$BIN/tool"` is `tool`, wherever it lives. To zsh, `=tool` is the tool's path.
    const path = program.value ?? (program.single ? /\/([\w.+-]+)$/.exec(program.sketch)?.[1] : undefined);
    const name = path === undefined ? undefined : basename(path).replace(/^=/, "");
    const command: Command = { ...draft, name, role: this.#carried ? "carried" : "own" };
    this.#commands.push(command);
    if (name === undefined || (program.glob && name !== "[")) {
      doubts.push(`the program ${program.text} is chosen as it runs`);
    }
    if (name === undefined) return here;

    this.findings.evaluates ||= builtinEvaluatesData(name, args);
    this.findings.assigned.push(...variablesSetBy(name, args));
    if (/^(cd|pushd|popd)$/.test(name)) return this.#move(name, args, directory);
    const launch = launchOf(name, args);
    if (!launch) return here;

    const fed = typeof input === "object" ? [input] : [];
    const scripts = launch.readsInput ? fed : (launch.scripts ?? []);
    const blind = launch.readsInput && fed.length === 0;
    if (launch.hidden || blind || scripts.some(({ value }) => value === undefined)) {
      doubts.push(`${name} runs commands that cannot be seen beforehand`);
    }
    const lister = name === "find" ? command : draft.fedBy;
    const carried = this.#carried;
    const passes = launch.transparent === true && program.value === name;
    if (passes && !carried) command.role = "wrapper";
    this.#carried ||= !passes;
    const places = launch.moves ? [directory, undefined] : [directory];
    const assignments = [...draft.assignments, ...(launch.assignments ?? []).map((arg) => writtenText([arg]))];
    const flows = [
      ...places.flatMap((place) =>
        (launch.commands ?? []).map((args) =>
          this.#run({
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
      ...scripts.map(({ sketch }) => this.#parseText(sketch, places, name)),
    ];
    this.#carried = carried;
    const sameShell = /^(eval|builtin|command|source|\.|trap)$/.test(name);
    return sameShell ? staying(union([directory], ...flows.map(either))) : here;
  }

  /** A script given as text. Another shell does not see this one's variables. */
  #parseText(text: string, places: Places, runner: string): Flow {
    if (UNSETTLING.test(text) && this.settled) this.findings.doubts.push(`${runner} changes how paths are expanded`);
    if (/^(da|a|c|tc|fi)?sh$/.test(runner) && BASH_ONLY.test(text)) {
      this.findings.doubts.push(`${runner} may read its script differently from bash`);
    }
    const outer = this.#variables;
    this.#variables = new Map([...outer].filter(([name]) => name === "HOME"));
    const flow = this.#parse(text, places);
    this.#variables = outer;
    return flow;
  }

  #move(name: string, args: Arg[], from: string | undefined): Flow {
    this.#moves++;
    if (!this.settled || ++this.#allMoves > MAX_MOVES) return { ok: [undefined], failed: [from] };
    const disturbed = this.#commands.some((command) => /^(rm|rmdir|mv|chmod|git)$/.test(command.name ?? ""));
    return changeDirectory(name, args, { from, env: this.scope.env, disturbed });
  }
}

function discards(redirect: CommandNode["redirects"][number]): boolean {
  return redirect.type === "Redirect" && redirect.target?.text === "/dev/null";
}

function inputOf({ redirects }: CommandNode, scope: WordScope): Command["input"] {
  const inputs = redirects.filter(({ operator }) => operator.startsWith("<"));
  const [input] = inputs;
  if (!input) return undefined;
  if (inputs.length > 1 || input.descriptor || input.type === "Redirect") return "file";
  if (input.type === "HereString")
    return (input.target && expandWord(input.target, { ...scope, maxGlobEntries: 0 })[0]) ?? "file";
  const { text } = input.body;
  return input.delimiter?.quoted || !/[$`\\]/.test(text) ? knownArg(text) : { text, head: "", sketch: text };
}
