import type { Agent } from "@rein/agent/agent";
import { type PermissionMode, printable } from "@rein/core";
import { dotted, spread, width } from "./text/layout.ts";
import { blue, magenta, muted, red, type Style, yellow } from "./text/style.ts";

const MODES: Record<PermissionMode, [label: string, style: Style]> = {
  default: ["ask first", muted],
  acceptEdits: ["accept edits", magenta],
  plan: ["plan mode", blue],
  dontAsk: ["don't ask", yellow],
  bypassPermissions: ["bypass permissions", red],
};

export function modeLabel(mode: PermissionMode): string {
  const [label, style] = MODES[mode];
  return style(label);
}

export function renderFooter({ session, runtime }: Agent, columns: number): string {
  const { tokens, window, compactAt, blockAt, autoCompact, nearCompaction } = session.context.usage();
  const percent = (count: number): string => `${Math.round((count / window) * 100)}%`;
  const threshold = autoCompact ? `, compacts at ${percent(compactAt)}` : `, stops at ${percent(blockAt)}`;
  const context = !nearCompaction
    ? muted(`${percent(tokens)} context`)
    : yellow(`${percent(tokens)} context${threshold}`);
  const { spending } = runtime;
  const cost = muted(`$${spending.total("costUSD").toFixed(2)}`);
  const cache = spending.total("outputTokens") > 0 && muted(`${Math.round(spending.cacheHitRate * 100)}% cached`);
  const model = muted(printable(`${session.model.displayName}${session.effort ? ` ${session.effort}` : ""}`));

  const left = `  ${dotted(modeLabel(session.mode), model)}`;
  const whole = dotted(context, cost, cache);
  return spread(left, width(left + whole) + 2 > columns ? dotted(context, cost) : whole, columns - 1);
}
