import { oneLine, type PermissionUpdate, type Verdict } from "@rein/core";
import type { FileRules } from "../file-rules.ts";
import { describeRule, matchesPhrase, type Rule } from "../rule.ts";
import { type Assessment, allow, ask, byRule, savingRules, strictest } from "../verdicts.ts";
import type { ShellServices } from "./assess.ts";
import { allows, isCommandRule, restricts, riskyAssignments } from "./command-rules.ts";
import { criticalOperand } from "./critical.ts";
import type { Effects } from "./effects.ts";
import { readGitCall } from "./git.ts";
import { filesShownBy, showsContent, withRevisions } from "./git-exposure.ts";
import { isPlainRepository } from "./git-repository.ts";
import { isStream, PathUses, type PlacedUse, placeOf } from "./path-uses.ts";
import { effectsOf, isInert } from "./programs.ts";
import { type Command, readScript, type Script } from "./script.ts";
import { suggestRule } from "./suggest.ts";
import { writtenText } from "./words.ts";

const MAX_SAVED_RULES = 5;

interface Part {
  command: Command;
  kind: Effects["kind"];
  uses: PlacedUse[];
}

const show = ({ args }: Command): string => `\`${oneLine(writtenText(args), 120)}\``;

function read(line: string, { session, config }: FileRules): Script {
  const env = { ...config.env, HOME: config.paths.home };
  return readScript(line, { cwd: session.cwd, env, maxGlobEntries: config.limits.commandCheckMaxEntries });
}

/** Whether a line may run a command that `rule` covers. */
export function mayRun(rule: Rule, line: string, files: FileRules): boolean {
  const { commands, doubts, phrases } = read(line, files);
  if (doubts.length > 0 || phrases.some((phrase) => matchesPhrase(rule.content ?? "*", phrase))) return true;
  return commands.some((command) => restricts(rule, command) !== "no");
}

export async function judgeCommand(
  line: string,
  files: FileRules,
  services: ShellServices,
  confined: boolean,
): Promise<Assessment> {
  const judge = new LineJudge(line.trim(), read(line, files), files, services, confined);
  return {
    restriction: await judge.restriction(),
    permission: () => judge.permission(),
    hookMayAllow: () => files.session.mode !== "plan" && !judge.writesProtectedPath(),
  };
}

class LineJudge {
  readonly #parts: Part[];
  readonly #redirects: PlacedUse[];
  readonly #writes: PlacedUse[];
  readonly #paths: PathUses;

  constructor(
    private readonly line: string,
    private readonly script: Script,
    private readonly files: FileRules,
    services: ShellServices,
    confined: boolean,
  ) {
    const launchers = new Set(script.commands.map(({ wrappedBy }) => wrappedBy));
    this.#parts = script.commands.map((command) => {
      const { kind, uses } = effectsOf(command);
      // The words of a launcher are judged as the command that they are.
      const own = launchers.has(command) && command.name !== "xargs" ? [] : uses;
      return { command, kind, uses: own.map((use) => ({ ...use, directory: command.directory })) };
    });
    this.#redirects = script.redirects.map(({ writes, target, directory }) => ({
      how: writes ? "write" : "read",
      arg: target,
      directory,
    }));
    this.#writes = this.#uses().filter((use) => use.how === "write" && !isStream(use));
    const ignoresChange = this.#writes.some(({ arg }) => /ignore$|exclude$/.test(arg.sketch));
    this.#paths = new PathUses(files, services, ignoresChange, confined);
  }

  /** What holds whatever the mode and the allow rules say. */
  async restriction(): Promise<Verdict | undefined> {
    const { script, files } = this;
    const rules = [...files.rules.deny, ...files.rules.ask].filter(isCommandRule);
    const verdicts = rules.map((rule) => this.#against(rule));
    if (verdicts.some((verdict) => verdict?.behavior === "deny")) return strictest(verdicts);

    for (const use of this.#uses()) verdicts.push(await this.#paths.restriction(use));
    for (const part of this.#parts) {
      const operand = criticalOperand(part.command, files);
      if (operand) verdicts.push(ask(`${show(part.command)} would remove a critical path, which no rule can approve.`));
      if (part.command.name === "git") verdicts.push(await this.#gitRestriction(part));
    }
    const [doubt] = script.doubts;
    const guard =
      rules[0] ?? (this.#paths.confined ? undefined : (this.#paths.guard("read") ?? this.#paths.guard("edit")));
    if (doubt && guard) verdicts.push(ask(`The command cannot be checked against ${describeRule(guard)}: ${doubt}.`));
    if (script.unreadable && /\brm(dir)?\b/.test(this.line)) {
      verdicts.push(ask(`The command may remove a critical path, and ${doubt}.`));
    }
    return strictest(verdicts);
  }

  /** Every part must be harmless or allowed, and so must every redirection. */
  async permission(): Promise<Verdict> {
    const { script, files, line } = this;
    const rules = files.session.mode === "plan" ? [] : files.rules.allow.filter(isCommandRule);
    const whole = rules.find(({ content }) => content === line && !line.includes("*"));
    if (whole && !script.unreadable && !this.writesProtectedPath()) return byRule(whole, "This command");
    // A rule that allows a command also allows the variables in it.
    const allowed =
      script.variables.length > 0 ? script.commands.filter((one) => rules.some((rule) => allows(rule, one))) : [];
    const bare = (text: string): string => text.replace(/\\\n|["'\\]/g, "");
    const rest = bare(allowed.reduce((text, { args }) => text.replace(writtenText(args), ""), line));
    const variable = script.variables.find(({ name }) => rest.includes(name) || !bare(line).includes(name));
    if (variable) return ask(`The command needs approval, because it ${variable.verb} the variable ${variable.name}.`);
    const maxChars = files.config.limits.commandAnalysisMaxChars;
    const obstacle =
      script.doubts[0] ??
      script.cautions[0] ??
      (line.length > maxChars ? `it has over ${maxChars} characters` : undefined);
    if (obstacle) return ask(`The command needs approval, because ${obstacle}.`);

    const verdicts: Verdict[] = [];
    for (const part of this.#parts)
      if (part.command.role === "own") verdicts.push(await this.#partPermission(part, rules));
    for (const use of this.#redirects)
      verdicts.push(...[await this.#usePermission(use)].filter((verdict) => verdict !== undefined));
    const open = verdicts.filter(({ behavior }) => behavior !== "allow");
    const first = strictest(open);
    if (!first)
      return allow(
        [...new Set(verdicts.map(({ reason }) => reason))].slice(0, MAX_SAVED_RULES).join(" ") ||
          "The command runs nothing.",
      );
    return first.behavior === "ask" ? ask(first.reason, mergeSuggestions(open)) : first;
  }

  writesProtectedPath(uses: PlacedUse[] = this.#writes): boolean {
    return uses.some(({ how, arg, directory }) => {
      const location = how === "write" ? placeOf(arg, directory) : undefined;
      return location !== undefined && this.files.isProtected(location);
    });
  }

  #uses(): PlacedUse[] {
    return [...this.#parts.flatMap(({ uses }) => uses), ...this.#redirects];
  }

  #against(rule: Rule): Verdict | undefined {
    const answers = this.script.commands.map((command) => restricts(rule, command));
    const [certain, possible] = (["yes", "maybe"] as const).map(
      (answer) => this.script.commands[answers.indexOf(answer)],
    );
    if (certain) return byRule(rule, show(certain));
    const phrase = [this.line, ...this.script.phrases].find((text) => matchesPhrase(rule.content ?? "", text));
    if (phrase !== undefined) return byRule(rule, `\`${oneLine(phrase, 120)}\``);
    return (
      possible && ask(`${show(possible)} may turn out to match ${describeRule(rule)}. Write its arguments plainly.`)
    );
  }

  async #gitRestriction(part: Part): Promise<Verdict | undefined> {
    if (!this.#paths.guard("read")) return undefined;
    const written = readGitCall(part.command);
    if (written && !showsContent(written)) return undefined;
    const earlier = this.#parts
      .slice(0, this.#parts.indexOf(part))
      .filter(({ kind, command }) => kind !== "harmless" && command.name === "git")
      .map(({ command }) => readGitCall(command));
    // A substitution runs where the shell is, whatever `-C` says.
    const computable = written?.directory === part.command.directory;
    const call = written && computable ? await withRevisions(written, this.files.config).catch(() => written) : written;
    if (call && !showsContent(call)) return undefined;
    const plain = call && riskyAssignments(part.command).every((text) => /^(GIT_)?PAGER=/.test(text));
    const paths = plain ? await filesShownBy(call, this.files.config, earlier).catch(() => undefined) : undefined;
    return paths ? this.#paths.firstRestricted("read", paths) : this.#paths.inDoubt("read", show(part.command));
  }

  async #partPermission(part: Part, rules: Rule[]): Promise<Verdict> {
    const { command, uses } = part;
    const spellings = [command];
    for (let outer = command.wrappedBy; outer; outer = outer.wrappedBy) spellings.push(outer);
    const rule = rules.find((rule) =>
      spellings.some((one) => allows(rule, one) && (one === command || rule.content !== `${one.name} *`)),
    );
    // tee is a redirection by another name.
    if (rule && command.name !== "tee") {
      return this.writesProtectedPath(uses)
        ? ask(`${show(command)} changes a protected path.`)
        : byRule(rule, show(command));
    }
    if (!rule && !(await this.#isBuiltInSafe(part))) {
      if (this.files.session.mode === "plan")
        return ask(`${show(command)} may change something, and this is plan mode.`);
      const content = this.writesProtectedPath(uses) ? undefined : suggestRule(command);
      return ask(`No rule allows ${show(command)}.`, content ? [savingRules("Bash", [content])] : []);
    }
    for (const use of uses) {
      const verdict = await this.#usePermission(use);
      if (verdict) return verdict;
    }
    if (rule) return byRule(rule, show(command));
    return allow(
      `${show(command)} ${uses.some(({ how }) => how === "write") ? "changes only files that may be edited" : "is read-only"}.`,
    );
  }

  async #isBuiltInSafe({ command, kind }: Part): Promise<boolean> {
    const { session, config } = this.files;
    if (kind === "unknown" || (kind === "edit" && session.mode !== "acceptEdits")) return false;
    if (riskyAssignments(command).length > 0) return false;
    // A file that the line itself creates could be taken for an option.
    const creates = this.#writes.some(({ arg }) => /(^|\/)-/.test(arg.sketch));
    if (creates && !isInert(command) && this.script.commands.some(({ args }) => args.some(({ glob }) => glob)))
      return false;
    if (command.name !== "git") return true;
    const directory = readGitCall(command)?.directory;
    if (directory === undefined || this.#writes.some(({ arg }) => /(^|\/)HEAD$/.test(arg.sketch))) return false;
    return isPlainRepository(directory, config).catch(() => false);
  }

  async #usePermission(use: PlacedUse): Promise<Verdict | undefined> {
    const planning = use.how === "write" && !isStream(use) && this.files.session.mode === "plan";
    return planning
      ? ask(`The command writes to ${use.arg.text}, and this is plan mode.`)
      : this.#paths.permission(use);
  }
}

/** One answer that settles every open part, or none. */
function mergeSuggestions(open: Verdict[]): PermissionUpdate[] {
  if (open.some(({ suggestions }) => !suggestions)) return [];
  const all = open.flatMap(({ suggestions }) => suggestions ?? []);
  const isSaved = ({ destination }: PermissionUpdate): boolean => destination === "localSettings";
  const contents = new Set(
    all.filter(isSaved).flatMap((update) => ("rules" in update ? update.rules.map((rule) => rule.ruleContent) : [])),
  );
  const others = new Map(all.filter((update) => !isSaved(update)).map((update) => [JSON.stringify(update), update]));
  if (contents.size + others.size > MAX_SAVED_RULES) return [];
  return [...(contents.size > 0 ? [savingRules("Bash", [...contents])] : []), ...others.values()];
}
