import { httpError, type Random, type Reply, type ToolCall } from "../../test/support/index.ts";
import type { Work } from "./work.ts";

/** What a fault can do to the run. */
export interface Saboteur {
  random: Random;
  work: Work;
  /** A reply that does not arrive whole, so its call must never run. */
  doomed(how: Reply): Reply;
  /** Acts a few milliseconds from now, or once a slow command or hook has begun. */
  strike(action: "interrupt" | "kill", when: "soon" | "while waiting"): void;
  fillDisk(): void;
}

type Fault = (saboteur: Saboteur) => Reply;

/** A reply has at least 12 events, so all of these come before its last. */
const early = ({ random }: Saboteur): number => random.int(1, 11);

function striking(action: "interrupt" | "kill"): Record<string, Fault> {
  const during =
    (calls: (work: Work) => ToolCall[], when: "soon" | "while waiting"): Fault =>
    (saboteur) => {
      saboteur.strike(action, when);
      return { calls: calls(saboteur.work) };
    };
  return {
    [`${action} in a stream`](saboteur) {
      saboteur.strike(action, "soon");
      return saboteur.doomed({ stallAfter: early(saboteur) });
    },
    [`${action} in a command`]: during((work) => [work.command(), work.slowCommand(), work.note()], "while waiting"),
    [`${action} in a hook`]: during((work) => [work.command(": slow-hook")], "while waiting"),
    // The slow command holds the turn open, in case the edits finish first.
    [`${action} in an edit`]: during((work) => [...work.change(), work.slowCommand()], "soon"),
  };
}

export const FAULTS: Record<string, Fault> = {
  "429": () => httpError(429, "Rate limited", { "retry-after": "0" }),
  "529": () => httpError(529, "Overloaded"),
  "error event": (saboteur) => saboteur.doomed({ streamError: { after: early(saboteur) } }),
  "cut stream": (saboteur) => saboteur.doomed({ cutAfter: early(saboteur) }),
  "short stream": (saboteur) => saboteur.doomed({ endAfter: early(saboteur) }),
  "stalled stream": (saboteur) => saboteur.doomed({ stallAfter: early(saboteur) }),
  "MCP server crash": ({ work }) => ({ calls: [work.note(true), work.note()] }),
  "hook crash": ({ work }) => ({ calls: [work.command(": crash-hook")] }),
  "full disk"({ work, fillDisk }) {
    fillDisk();
    return { calls: work.change() };
  },
  ...striking("interrupt"),
  ...striking("kill"),
};
