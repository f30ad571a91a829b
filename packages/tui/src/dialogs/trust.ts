import { type Config, describeItems } from "@rein/settings";
import { wrap } from "../text/layout.ts";
import { yellow } from "../text/style.ts";
import { choose, paragraph } from "./prompts.ts";
import type { Exchange } from "./queue.ts";

export function askTrust(exchange: Exchange, { trust }: Config): Promise<"trust" | "without" | undefined> {
  const warning = "This project's configuration can run commands or widen what rein may do:";
  return choose(exchange, {
    title: "Trust this project?",
    tone: yellow,
    body: (columns) => [
      ...paragraph(warning)(columns),
      "",
      ...wrap(describeItems(trust.pending), columns, { exact: true }),
    ],
    options: [
      { label: "Yes, trust it", detail: "rein asks again if any of this changes", value: "trust" },
      { label: "No, go on without it", detail: "its deny rules still apply", value: "without" },
      { label: "Quit", value: undefined },
    ],
  });
}
