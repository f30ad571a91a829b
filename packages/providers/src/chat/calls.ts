export interface CallFragment {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown } | null;
  extra_content?: unknown;
}

export interface Call {
  id: string;
  name: string;
  arguments: string;
  extra?: unknown;
}

/** Puts calls together from fragments that may interleave, share an index, or lack or repeat an id. */
export class CallCollector {
  /** Characters held so far. */
  size = 0;
  readonly #calls: Call[] = [];
  readonly #latest = new Map<number, Call>();

  add(fragment: CallFragment): void {
    const { index, id, function: part, extra_content: extra } = fragment;
    const piece = typeof part?.arguments === "string" ? part.arguments : JSON.stringify(part?.arguments ?? undefined);
    let call = this.#latest.get(index ?? 0);
    if (id && call?.id && call.id !== id) call = part?.name ? undefined : (this.#withId(id) ?? call);
    // Without a new id, only a name and a fresh object after complete arguments show that another call begins.
    if (call && part?.name && call.name && (piece?.startsWith("{") || !id) && isComplete(call.arguments)) {
      if (piece || part.name !== call.name) call = undefined;
    }
    this.size += call ? (piece?.length ?? 0) : JSON.stringify(fragment).length;
    if (!call) {
      call = { id: "", name: "", arguments: "" };
      this.#calls.push(call);
    }
    this.#latest.set(index ?? 0, call);
    call.id ||= id ?? "";
    call.name ||= part?.name ?? "";
    call.arguments += piece ?? "";
    call.extra ??= extra;
  }

  /** The calls, with ids and names that every provider accepts. `usedIds` is what the history holds. */
  finish(usedIds: Set<string>): Call[] {
    return this.#calls.map((call) => {
      const usable = /^[\w-]{1,40}$/.test(call.id) && !usedIds.has(call.id);
      const id = usable ? call.id : `call_${crypto.randomUUID().replaceAll("-", "").slice(0, 24)}`;
      usedIds.add(id);
      return { ...call, id, name: call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed" };
    });
  }

  #withId(id: string): Call | undefined {
    return this.#calls.find((call) => call.id === id);
  }
}

function isComplete(json: string): boolean {
  if (!json.trimEnd().endsWith("}")) return false;
  try {
    JSON.parse(json);
    return true;
  } catch {
    return false;
  }
}
