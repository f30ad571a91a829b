// One walk over a line's syntax, which follows the directories and the values that each part can start with.
import { type Command as CommandNode, forEachChild, parse, type SyntaxNode } from "unbash";
import { CommandList } from "./command-list.ts";
import { Findings } from "./findings.ts";
import { either, type Flow, type Places, staying, union } from "./places.ts";
import { discards, inputOf, readRedirect } from "./redirects.ts";
import type { Command, Redirect, Script, ScriptScope } from "./script.ts";
import { assignedValue, expandWord, type WordScope } from "./words.ts";

type Pipe = { from: Command | undefined };

const MAX_STEPS = 50_000;
const MAX_NESTING = 16;
const MAX_UNROLLED = 200;

/** The shell gives these values of its own. */
const SELF_SETTING =
  /^(_|BASH\w*|REPLY|OPT\w+|MAPFILE|OLDPWD|\w*(RANDOM|SECONDS|STATUS|UID|PID)|LINENO|status|\w*path)$/;

export class Reader {
  readonly findings: Findings;
  readonly #list: CommandList;
  readonly #redirects: Redirect[] = [];
  readonly #phrases: string[] = [];
  /** The values that are certain at the point being read. */
  #variables = new Map<string, string>();
  #source = "";
  #nesting = 0;
  #steps = 0;
  #hasFunctions = false;

  constructor(
    private readonly scope: ScriptScope,
    /** False when the line may change what `~`, `cd` or a glob means. */
    private readonly settled: boolean,
    /** The variables whose assignments are followed. */
    private readonly followed: ReadonlySet<string> = new Set(),
  ) {
    this.findings = new Findings(scope.env);
    this.#list = new CommandList(scope.env, settled, this.findings, {
      countStep: () => this.#countStep(),
      readText: (text, places) => this.#readText(text, places),
    });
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
    return { ...findings, commands: this.#list.commands, redirects: this.#redirects, phrases: this.#phrases };
  }

  /** The variables that the line sets just once, so that they keep the value that it shows. */
  constants(): Set<string> {
    const { assigned, evaluates } = this.findings;
    if (evaluates || this.#hasFunctions) return new Set();
    const times = Map.groupBy(assigned, (name) => name);
    return new Set(assigned.filter((name) => times.get(name)?.length === 1 && !SELF_SETTING.test(name)));
  }

  #countStep(): void {
    if (++this.#steps > MAX_STEPS) throw new RangeError();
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
    this.#countStep();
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
        for (const directory of places) {
          for (const redirect of readRedirect(node, this.#scopeAt(directory), this.findings))
            this.#redirects.push(redirect);
        }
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
      const before = this.#list.commands.length;
      const flow = this.#perhaps(() => this.#visit(stage, places, pipe));
      const plain = stage.type === "Command" && stage.redirects.every(discards);
      pipe = { from: plain && this.#list.commands.length === before + 1 ? this.#list.commands[before] : undefined };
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
    const { moves } = this.#list;
    this.#perhaps(visit);
    this.#list.moves = moves;
    return staying(places);
  }

  /** Code that runs any number of times, and may start where its last run left off. */
  #repeating(places: Places, visit: (from: Places) => Flow): Flow {
    const { moves } = this.#list;
    const flow = this.#perhaps(() => visit(places));
    if (this.#list.moves === moves) return staying(places);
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
      return this.#list.add({ args, directory, input, fedBy, assignments: assignments.map(({ text }) => text) });
    });
    // A redirection that fails keeps `cd` from running.
    const failed = union(node.redirects.length > 0 ? places : [], ...flows.map((flow) => flow.failed));
    return { ok: union(...flows.map((flow) => flow.ok)), failed };
  }

  /** A script given as text. Another shell does not see this one's variables. */
  #readText(text: string, places: Places): Flow {
    const outer = this.#variables;
    this.#variables = new Map([...outer].filter(([name]) => name === "HOME"));
    const flow = this.#parse(text, places);
    this.#variables = outer;
    return flow;
  }
}
