import { resolve } from "node:path";
import { type Access, type Session, UserError } from "@rein/core";
import { expandHome } from "@rein/settings";
import type { Request } from "./call-pattern.ts";
import { parseRule, pathKind } from "./rule.ts";

const ASKS_NOTHING = /^(Agent|Skill|TodoWrite|TaskStop|ToolSearch|EnterPlanMode)$/;

/** The call that text such as `Bash(git push -f)` or `Read(.env)` stands for. */
export function requestFrom(text: string, { cwd }: Pick<Session, "cwd">, home: string): Request {
  const rule = parseRule(text, "deny", { source: "", anchor: cwd });
  if (!rule)
    throw new UserError(
      `${JSON.stringify(text)} is not a call. Write it as Tool or Tool(input), such as 'Bash(git push -f)'.`,
    );
  const { tool: name, content } = rule;
  const kind = pathKind({ ...rule, content: "" });
  if (content === undefined && (kind || name === "Bash" || name === "WebFetch")) {
    throw new UserError(`${name} is judged by its input. Write it as '${name}(input)'.`);
  }
  const input = content ?? "";
  const access = (): Access => {
    if (kind) return { kind, path: resolve(cwd, expandHome(input, home)) };
    if (name === "Bash") return { kind: "shell", command: input };
    if (name === "WebFetch")
      return { kind: "fetch", url: input.includes("://") ? input : `https://${input.replace(/^domain:/, "")}` };
    if (name === "AskUserQuestion" || name === "ExitPlanMode") return { kind: "interactive" };
    return { kind: ASKS_NOTHING.test(name) ? "internal" : "external", subject: content };
  };
  return { name, input: {}, access: access() };
}
