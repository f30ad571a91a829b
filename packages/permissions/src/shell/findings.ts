// What a command line means as a whole, apart from the commands that it runs.
import type { SyntaxNode } from "unbash";
import { evaluatesData, isPublicVariable, isScratchVariable } from "./hazards.ts";

/** Quoted text that would run if the shell came to evaluate it. */
const DORMANT_CODE = /\$\(|`|\$\{[ |]/;
const UNPORTABLE = "it uses an expansion that shells read differently";

export class Findings {
  /** Why the line may run a command that was not seen. */
  readonly doubts: string[] = [];
  /** Why approving each of its commands is not enough to approve the line. */
  readonly cautions: string[] = [];
  /** Variables that it reads, and may be secret, or sets, and may change what later commands do. */
  readonly variables: { name: string; verb: "reads" | "sets" }[] = [];
  /** Each variable that it sets, once for each time. */
  readonly assigned: string[] = [];
  /** Whether the shell would reject it, or we could not finish reading it. */
  unreadable = false;
  /** Whether the shell evaluates data as an expression, which can set any variable. */
  evaluates = false;
  #holdsCode = false;

  constructor(private readonly env: Record<string, string>) {}

  giveUp(reason: string): void {
    this.unreadable = true;
    this.doubts.push(reason);
  }

  notice(node: SyntaxNode): void {
    const { doubts } = this;
    this.evaluates ||= evaluatesData(node);
    switch (node.type) {
      case "Script":
        for (const { message } of node.errors?.slice(0, 1) ?? []) this.giveUp(`it cannot be parsed (${message})`);
        return;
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
        return void doubts.push(UNPORTABLE);
      case "SimpleExpansion":
      case "ParameterExpansion": {
        const name = node.type === "SimpleExpansion" ? node.text.slice(1) : node.parameter;
        if (!/^(\w+|[?#$!@*-])$/.test(name)) doubts.push(UNPORTABLE);
        if (!isPublicVariable(name, this.env)) this.variables.push({ name, verb: "reads" });
        if (node.type === "ParameterExpansion" && /^\$\{\w+:?=/.test(node.text)) this.assigned.push(name);
        return;
      }
      case "Select":
      case "Coproc":
        this.assigned.push(node.name?.value ?? "COPROC");
    }
  }

  /** Adds what only the whole line shows. */
  conclude(): void {
    if (this.evaluates) (this.#holdsCode ? this.doubts : this.cautions).push("the shell evaluates data in it");
    for (const name of this.assigned) {
      if (!isScratchVariable(name, this.env)) this.variables.push({ name, verb: "sets" });
    }
    if (this.assigned.some((name) => /^(PS4|BASH_(CMDS|ALIASES))$/.test(name))) {
      this.doubts.push("it changes how the shell runs commands");
    }
  }
}
