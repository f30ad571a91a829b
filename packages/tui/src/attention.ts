import type { Agent } from "@rein/agent/agent";
import { oneLine, printable } from "@rein/core";
import type { Stage } from "./stage.ts";

type Need = "permission_prompt" | "elicitation_dialog" | "idle_prompt";

const BELL = "\x07";

/** Calls for the person when rein has waited for them for a while and no key has been pressed. */
export class Attention {
  private readonly timers = new Map<Need, Timer>();

  constructor(
    private readonly stage: Stage,
    private readonly agent: Agent,
  ) {}

  expect(need: Need, message: string): void {
    const { idleNotifyMs, permissionNotifyMs } = this.stage.limits;
    const waitMs = need === "idle_prompt" ? idleNotifyMs : permissionNotifyMs;
    clearTimeout(this.timers.get(need));
    this.timers.set(
      need,
      setTimeout(() => this.call(need, message), waitMs),
    );
  }

  cancel(): void {
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private call(need: Need, message: string): void {
    const { session, runtime, busy } = this.agent;
    const stillWaits = need === "idle_prompt" ? !busy : this.stage.dialogs.isOpen;
    if (!stillWaits) return;
    this.stage.tty.write(this.sequence(printable(oneLine(message, 200))));
    if (!runtime.hooks.listensTo("Notification")) return;
    // A hook's failure reaches the screen as a notice of its own.
    runtime.hooks
      .fire("Notification", { notification_type: need, message, title: "rein" }, { session })
      .catch(() => {});
  }

  private sequence(message: string): string {
    const { settings, env } = this.stage.config;
    const detected = env.KITTY_WINDOW_ID
      ? "kitty"
      : { "iTerm.app": "iterm2", ghostty: "ghostty" }[env.TERM_PROGRAM ?? ""];
    const chosen = settings.preferredNotifChannel ?? "auto";
    const sequences: Record<string, string> = {
      iterm2: `\x1b]9;${message}\x07`,
      iterm2_with_bell: `\x1b]9;${message}\x07${BELL}`,
      kitty: `\x1b]99;;${message}\x1b\\`,
      ghostty: `\x1b]777;notify;rein;${message}\x07`,
      notifications_disabled: "",
    };
    return sequences[(chosen === "auto" && !env.TMUX ? detected : chosen) ?? ""] ?? BELL;
  }
}
