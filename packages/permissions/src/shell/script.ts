// Reads a command line into the simple commands that it can run, each with the directories it can run in.
import { basename } from "node:path";
import {
  type Command as CommandNode,
  forEachChild,
  parse,
  type Redirect as RedirectNode,
  type SyntaxNode,
} from "unbash";
import { builtinEvaluatesData, evaluatesData, isPublicVariable, isScratchVariable, variablesSetBy } from "./hazards.ts";
import { launchOf } from "./launchers.ts";
import { changeDirectory, either, type Flow, type Places, staying, union } from "./places.ts";
import { type Arg, expandWord, knownArg, type WordScope, writtenText } from "./words.ts";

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
}

export interface Redirect {
  writes: boolean;
  target: Arg;
  directory: string | undefined;
}

export interface Script {
  commands: Command[];
  redirects: Redirect[];
  /** Pipelines and commands with their redirections, as written, for rules such as `curl * | sh`. */
  phrases: string[];
  /** Why the line may run a command that is not in `commands`. */
  doubts: string[];
  /** Why approving each of `commands` is not enough to approve the line. */
  cautions: string[];
  /** Variables that it reads, and may be secret, or sets, and may change what later commands do. */
  variables: { name: string; verb: "reads" | "sets" }[];
  /** Whether the shell would reject it, or we could not finish reading it. */
  unreadable: boolean;
}

export interface ScriptScope {
  cwd: string;
  env: Record<string, string>;
  maxGlobEntries?: number;
}

const MAX_STEPS = 50_000;
const MAX_MOVES = 100;
const MAX_NESTING = 16;
const MAX_UNROLLED = 200;

/** A line that mentions these may change what `~`, `cd` or a glob means. */
const UNSETTLING = /(?<![\w${])(HOME|PWD|CDPATH|GLOBIGNORE|shopt|setopt|IFS=\S|(pwd|cat|cd) ?\(\))(?<!\w(?=\w))/;
/** Syntax that dash splits in other places: there, `[[ a || b ]]` runs `b`. */
const BASH_ONLY = /\$['"[]|\[\[|(?<!\$)\(\(|&>|(?<!\$)\{\S*(,|\.\.)/;
/** Quoted text that would run if the shell came to evaluate it. */
const DORMANT_CODE = /\$\(|`|\$\{[ |]/;

export function readScript(source: string, scope: ScriptScope): Script {
  return new Reader(scope, !UNSETTLING.test(source.replace(/["'\\]/g, ""))).read(source);
}

class Reader {
  readonly #script: Script = {
    commands: [],
    redirects: [],
    phrases: [],
    doubts: [],
    cautions: [],
    variables: [],
    unreadable: false,
  };
  readonly #variables = new Map<string, string>();
  readonly #assigned: string[] = [];
  #source = "";
  #nesting = 0;
  #carried = false;
  #steps = 0;
  /** How often the current shell has changed directory. */
  #moves = 0;
  #allMoves = 0;
  #hasFunctions = false;
  #evaluates = false;
  #holdsCode = false;

  constructor(
    private readonly scope: ScriptScope,
    private readonly settled: boolean,
  ) {
    if (settled && scope.env.HOME) this.#variables.set("HOME", scope.env.HOME);
  }

  read(source: string): Script {
    const script = this.#script;
    try {
      if (source.includes("\0")) this.#giveUp("it holds a NUL character");
      this.#parse(source, [this.scope.cwd]);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.#giveUp("it is too long or nested too deeply");
    }
    if (this.#evaluates) (this.#holdsCode ? script.doubts : script.cautions).push("the shell evaluates data in it");
    for (const name of this.#assigned) {
      if (!isScratchVariable(name, this.scope.env)) script.variables.push({ name, verb: "sets" });
    }
    if (this.#assigned.some((name) => /^(PS4|BASH_(CMDS|ALIASES))$/.test(name))) {
      script.doubts.push("it changes how the shell runs commands");
    }
    return script;
  }

  #giveUp(reason: string): void {
    this.#script.unreadable = true;
    this.#script.doubts.push(reason);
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

  #visit(node: SyntaxNode, places: Places, piped = false): Flow {
    if (++this.#steps > MAX_STEPS) throw new RangeError();
    this.#notice(node);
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
        return node.commands.reduce<Flow>(
          (flow, command, index) => {
            const onFailure = node.operators[index - 1] === "||";
            const from = onFailure ? flow.failed : flow.ok;
            const next = this.#visit(command, from.length > 0 ? from : either(flow));
            return onFailure
              ? { ...next, ok: union(flow.ok, next.ok) }
              : { ...next, failed: union(flow.failed, next.failed) };
          },
          { ok: places, failed: [] },
        );
      case "Pipeline": {
        // zsh runs the last command of a pipeline in the current shell.
        const flows = node.commands.map((command, index) => this.#visit(command, places, index > 0));
        return staying(union(places, ...flows.slice(-1).map(either)));
      }
      case "Command":
        return this.#command(node, places, piped);
      case "Redirect":
        for (const directory of places) this.#redirect(node, directory);
        return this.#children(node, places);
      case "Redirected":
        for (const redirect of node.redirects) this.#visit(redirect, places);
        return staying(union(places, either(this.#visit(node.command, places))));
      case "Function":
        this.#hasFunctions = true;
        this.#script.cautions.push("it defines a function");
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

  /** Records what a node means for the whole line. */
  #notice(node: SyntaxNode): void {
    const { doubts, variables, phrases } = this.#script;
    this.#evaluates ||= evaluatesData(node);
    switch (node.type) {
      case "Script":
        for (const { message } of node.errors?.slice(0, 1) ?? []) this.#giveUp(`it cannot be parsed (${message})`);
        return;
      case "Pipeline":
      case "AndOr":
      case "Command":
        return void phrases.push(this.#source.slice(node.pos, node.end));
      case "Word":
        this.#holdsCode ||= !node.parts && DORMANT_CODE.test(node.value);
        return;
      case "Literal":
      case "SingleQuoted":
      case "AnsiCQuoted":
        this.#holdsCode ||= DORMANT_CODE.test(node.value) || node.value.endsWith("$");
        return;
      case "HereDocBody":
        this.#holdsCode ||= !node.parts && DORMANT_CODE.test(node.text);
        return;
      case "CommandExpansion":
      case "ArithmeticCommandExpansion":
      case "ProcessSubstitution":
        if (!node.script || node.text.startsWith("${")) doubts.push("a substitution in it cannot be read");
        return;
      case "ExtendedGlob":
      case "Unknown":
        return void doubts.push("it uses an expansion that shells read differently");
      case "SimpleExpansion":
      case "ParameterExpansion": {
        const name = node.type === "SimpleExpansion" ? node.text.slice(1) : node.parameter;
        if (!/^(\w+|[?#$!@*-])$/.test(name)) doubts.push("it uses an expansion that shells read differently");
        if (!isPublicVariable(name, this.scope.env)) variables.push({ name, verb: "reads" });
        if (node.type === "ParameterExpansion" && /^\$\{\w+:?=/.test(node.text)) this.#assigned.push(name);
        return;
      }
      case "Select":
      case "Coproc":
        this.#assigned.push(node.name?.value ?? "COPROC");
    }
  }

  #children(node: SyntaxNode, places: Places): Flow {
    let reached = places;
    forEachChild(node, (child) => {
      const flow = this.#visit(child, reached);
      if (flow.ok !== reached || flow.failed !== reached) reached = union(reached, either(flow));
    });
    return staying(reached);
  }

  #sequence(statements: readonly SyntaxNode[], places: Places): Flow {
    return statements.reduce((flow, statement) => this.#visit(statement, either(flow)), staying(places));
  }

  /** Runs in a shell of its own, so a `cd` there does not last. */
  #apart(places: Places, visit: () => void): Flow {
    const moves = this.#moves;
    visit();
    this.#moves = moves;
    return staying(places);
  }

  /** Code that runs any number of times, and may start where its last run left off. */
  #repeating(places: Places, visit: (from: Places) => Flow): Flow {
    const moves = this.#moves;
    const flow = visit(places);
    if (this.#moves === moves) return staying(places);
    const anywhere = union(places, either(flow), [undefined]);
    visit(anywhere);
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
    const start = this.#assigned.push(name);
    const visitBody = (): Flow => this.#repeating(places, (from) => this.#visit(node.body, from));

    const unrolls =
      this.settled && !this.#hasFunctions && known.length === values.length && known.length <= MAX_UNROLLED;
    const flows = (unrolls ? known : []).map((value) => {
      this.#variables.set(name, value);
      return visitBody();
    });
    this.#variables.delete(name);
    if (flows.length === 0 || this.#evaluates || this.#assigned.includes(name, start)) flows.push(visitBody());
    return staying(union(...flows.map(either)));
  }

  #scopeAt(directory: string | undefined): WordScope {
    const maxGlobEntries = this.settled ? (this.scope.maxGlobEntries ?? 0) : 0;
    return { directory, variables: this.#variables, maxGlobEntries };
  }

  #redirect({ operator, descriptor, target: word }: RedirectNode, directory: string | undefined): void {
    const { redirects, cautions } = this.#script;
    const number = descriptor?.type === "FileDescriptor" ? descriptor.value : undefined;
    for (const target of word ? expandWord(word, this.#scopeAt(directory)) : []) {
      const duplicates = operator.endsWith("&") && /^(\d+-?|-)$/.test(target.value ?? "");
      // A file opened for reading can be written through /dev/stdout once it sits on that descriptor.
      const crosses = duplicates ? operator === "<&" || /^0/.test(target.head) : operator === "<" && Boolean(number);
      if (crosses && target.value !== "-") cautions.push("it rearranges file descriptors");
      if (/^\/dev\/(tcp|udp)\//.test(target.head)) cautions.push("it opens a network connection");
      if (!duplicates) redirects.push({ writes: operator.includes(">"), target, directory });
    }
  }

  #command(node: CommandNode, places: Places, piped: boolean): Flow {
    this.#children(node, places);
    const assignments = node.prefix.filter((part) => part.type === "Assignment");
    const { name } = node;
    // unbash passes over a stray parenthesis after a command's name.
    if (name && /^[ \t]*\(/.test(this.#source.slice(name.end, name.end + 80))) this.#giveUp("it cannot be parsed");
    if (!name) {
      this.#assigned.push(...assignments.map((assignment) => assignment.name));
      return staying(places);
    }
    const flows = places.map((directory) => {
      const scope = this.#scopeAt(directory);
      const args = [name, ...node.args].flatMap((word) => expandWord(word, scope));
      const input = inputOf(node, scope) ?? (piped ? "pipe" : undefined);
      return this.#run({ args, directory, input, assignments: assignments.map(({ text }) => text) });
    });
    // A redirection that fails keeps `cd` from running.
    const failed = union(node.redirects.length > 0 ? places : [], ...flows.map((flow) => flow.failed));
    return { ok: union(...flows.map((flow) => flow.ok)), failed };
  }

  #run(draft: Omit<Command, "name" | "role">): Flow {
    if (++this.#steps > MAX_STEPS) throw new RangeError();
    const { commands, doubts } = this.#script;
    const { directory, input } = draft;
    const [program, ...args] = draft.args;
    const here = staying([directory]);
    if (!program) return here;
    // `"$BIN/tool"` is `tool`, wherever it lives. To zsh, `=tool` is the tool's path.
    const path = program.value ?? (program.single ? /\/([\w.+-]+)$/.exec(program.sketch)?.[1] : undefined);
    const name = path === undefined ? undefined : basename(path).replace(/^=/, "");
    const command: Command = { ...draft, name, role: this.#carried ? "carried" : "own" };
    commands.push(command);
    if (name === undefined || (program.glob && name !== "[")) {
      doubts.push(`the program ${program.text} is chosen as it runs`);
    }
    if (name === undefined) return here;

    this.#evaluates ||= builtinEvaluatesData(name, args);
    this.#assigned.push(...variablesSetBy(name, args));
    if (/^(cd|pushd|popd)$/.test(name)) return this.#move(name, args, directory);
    const launch = launchOf(name, args);
    if (!launch) return here;

    const fed = typeof input === "object" ? [input] : [];
    const scripts = launch.readsInput ? fed : (launch.scripts ?? []);
    const blind = launch.readsInput && fed.length === 0;
    if (launch.hidden || blind || scripts.some(({ value }) => value === undefined)) {
      doubts.push(`${name} runs commands that cannot be seen beforehand`);
    }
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
            args,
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

  /** A script given as text. Another shell does not see this one's loop variables. */
  #parseText(text: string, places: Places, runner: string): Flow {
    if (UNSETTLING.test(text) && this.settled) this.#script.doubts.push(`${runner} changes how paths are expanded`);
    if (/^(da|a|c|tc|fi)?sh$/.test(runner) && BASH_ONLY.test(text)) {
      this.#script.doubts.push(`${runner} may read its script differently from bash`);
    }
    const loops = [...this.#variables].filter(([name]) => name !== "HOME");
    for (const [name] of loops) this.#variables.delete(name);
    const flow = this.#parse(text, places);
    for (const [name, value] of loops) this.#variables.set(name, value);
    return flow;
  }

  #move(name: string, args: Arg[], from: string | undefined): Flow {
    this.#moves++;
    if (!this.settled || ++this.#allMoves > MAX_MOVES) return { ok: [undefined], failed: [from] };
    const disturbed = this.#script.commands.some((command) => /^(rm|rmdir|mv|chmod|git)$/.test(command.name ?? ""));
    return changeDirectory(name, args, { from, env: this.scope.env, disturbed });
  }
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
