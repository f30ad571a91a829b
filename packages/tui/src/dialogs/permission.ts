import type { PermissionAnswer, PermissionQuestion, PermissionUpdate } from "@rein/core";
import { describeUpdate } from "@rein/permissions/describe-update";
import { toolName } from "../conversation/blocks.ts";
import { describeChanges, renderDiff } from "../text/diff.ts";
import { highlight } from "../text/highlight.ts";
import { revealed, wrap } from "../text/layout.ts";
import type { Page } from "../text/markdown.ts";
import { bold, muted, yellow } from "../text/style.ts";
import { approvePlan } from "./plan.ts";
import { askText, choose, type Option } from "./prompts.ts";
import { askUserQuestions } from "./questions.ts";
import type { Exchange } from "./queue.ts";

const PLACES: Record<PermissionUpdate["destination"], string> = {
  userSettings: "saved in your user settings",
  projectSettings: "saved in .claude/settings.json",
  localSettings: "saved in .claude/settings.local.json",
  session: "for this session",
  cliArg: "for this session",
};

/** `asker` names the subagent that wants the call, if one does. */
export async function askPermission(
  exchange: Exchange,
  question: PermissionQuestion,
  asker?: string,
): Promise<PermissionAnswer> {
  const { call, verdict } = question;
  if (call.tool.name === "AskUserQuestion") return askUserQuestions(exchange, call.input);
  if (call.tool.name === "ExitPlanMode") return approvePlan(exchange, call.input);

  const suggestions = verdict.suggestions ?? [];
  const always: Option<"always"> = {
    label: `Yes, and ${suggestions.map(describeUpdate).join(", and ")}`,
    detail: [...new Set(suggestions.map(({ destination }) => PLACES[destination]))].join("; "),
    value: "always",
  };
  const panel = {
    title: `Allow ${toolName(call.tool.name)}${asker ? ` for ${asker}` : ""}?`,
    tone: yellow,
    body: (columns: number) => [
      ...subject(question, exchange.stage),
      "",
      ...wrap(revealed(verdict.reason), columns, { first: "  ", style: muted }),
    ],
  };
  while (true) {
    const choice = await choose<"once" | "always" | "instead">(exchange, {
      ...panel,
      options: [
        { label: "Yes", value: "once" },
        ...(suggestions.length > 0 ? [always] : []),
        { label: "No, and say what to do instead", value: "instead" },
      ],
    });
    if (choice === "once") return { behavior: "allow" };
    if (choice === "always") return { behavior: "allow", updatedPermissions: suggestions };
    if (choice === undefined) return { behavior: "deny", interrupt: true };
    const advice = await askText(exchange, { title: "What should happen instead?", placeholder: "Enter alone stops" });
    if (advice === "") return { behavior: "deny", interrupt: true };
    if (advice) return { behavior: "deny", message: `The user refused this call, and said: ${advice}` };
  }
}

/** Exactly what would be run or changed. */
function subject({ call, session, title, diff }: PermissionQuestion, page: Page): string[] {
  const exactly = (text: string): string[] => wrap(text, page.columns, { first: "  ", exact: true });
  const code = (text: string, language: string): string[] =>
    highlight(revealed(text), language, page.limits.highlightMaxChars).flatMap(exactly);
  if (diff) {
    const heading = exactly(`${bold(revealed(title))}  ${describeChanges(diff)}`);
    return [...heading, "", ...renderDiff(diff, page, { clean: revealed })];
  }
  const access = call.tool.access(call.input, session);
  if (access.kind === "shell") {
    return [...code(access.command, "bash"), ...(access.unsandboxed ? ["", yellow("  Outside the sandbox")] : [])];
  }
  if (access.kind === "read") return exactly(revealed(access.path));
  if (access.kind === "fetch") return exactly(revealed(access.url));
  return code(JSON.stringify(call.input, null, 2), "json");
}
