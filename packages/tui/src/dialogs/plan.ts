import type { JsonObject, PermissionAnswer } from "@rein/core";
import { renderMarkdown } from "../text/markdown.ts";
import { askText, choose } from "./prompts.ts";
import type { Exchange } from "./queue.ts";

export async function approvePlan(exchange: Exchange, { plan }: JsonObject): Promise<PermissionAnswer> {
  const { stage } = exchange;
  // In the scrollback, where it stays to be read while the work goes on.
  stage.print(renderMarkdown(typeof plan === "string" && plan ? plan : "The model wrote no plan.", stage));
  while (true) {
    const mode = await choose<"acceptEdits" | "default" | "plan">(exchange, {
      title: "Go ahead with this plan?",
      options: [
        { label: "Yes, and accept its edits", value: "acceptEdits" },
        { label: "Yes, and ask before each edit", value: "default" },
        { label: "No, keep planning", value: "plan" },
      ],
    });
    if (mode && mode !== "plan") {
      return { behavior: "allow", updatedPermissions: [{ type: "setMode", mode, destination: "session" }] };
    }
    const refusal = "The user did not approve the plan.";
    const advice = mode ? await askText(exchange, { title: "What should change?" }) : "";
    if (advice === "") return { behavior: "deny", message: refusal, interrupt: true };
    if (advice) return { behavior: "deny", message: `${refusal} Keep planning. They said: ${advice}` };
  }
}
