import type { Arg } from "./words.ts";

/** How a recursive reader chooses its files. */
export interface Descent {
  /** `false` passes over links. Unset takes a link along, but does not enter it. */
  followsLinks?: boolean;
  skipsDirectory?(name: string): boolean;
  skipsFile?(name: string): boolean;
  /** The options with which `rg --files` lists the same files. */
  ripgrep?: string[];
}

/** One path that a command touches. */
export type Use = { arg: Arg } & (
  | /** Looks at its name, size or entries. */ { how: "list" }
  /** Shows its content, and with `descent` that of the files beneath it. */
  | { how: "read"; descent?: Descent }
  /** An unknown program was given this word, which may or may not be a file. */
  | { how: "mention" }
  /** With `from`, it becomes a copy of that. With `whole`, all beneath it is changed too. */
  | { how: "write"; from?: Arg; whole?: boolean }
);

export interface Effects {
  /** `harmless` does nothing beyond `uses`; `edit` is the same, but only acceptEdits mode runs it unasked. */
  kind: "harmless" | "edit" | "unknown";
  uses: Use[];
}

export const harmless = (uses: Use[] = []): Effects => ({ kind: "harmless", uses });
export const lists = (args: readonly Arg[]): Use[] => args.map((arg) => ({ how: "list", arg }));
export const writes = (args: readonly Arg[], whole?: boolean): Use[] =>
  args.map((arg) => ({ how: "write", arg, whole }));
export const reads = (args: readonly Arg[], descent?: Descent): Use[] =>
  args.filter(({ value }) => value !== "-").map((arg) => ({ how: "read", arg, descent }));

/** The words that are not options. */
export function operandsOf(args: readonly Arg[]): Arg[] {
  const end = args.findIndex(({ value }) => value === "--");
  return args.filter(({ value }, index) => (end >= 0 && index > end) || !value?.startsWith("-"));
}
