import type { Session, ToolCall } from "@rein/core";
import type { Diagnostics } from "@rein/tools/diagnostics/diagnostics";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export function diagnosticsFeature({ config, extensions, secrets }: Runtime): Feature {
  const onceEdited = new WeakMap<ToolCall, (() => void) | undefined>();
  let diagnostics: Diagnostics | undefined;

  async function watch(call: ToolCall, path: string, session: Session): Promise<void> {
    const { Diagnostics } = await import("@rein/tools/diagnostics/diagnostics");
    // The list is another after the plugins are reloaded.
    if (diagnostics?.servers !== extensions.languageServers) {
      const replaced = diagnostics;
      const warn = (text: string): void => session.emit({ type: "notice", level: "warning", text });
      diagnostics = new Diagnostics(extensions.languageServers, config, warn);
      await replaced?.close();
    }
    onceEdited.set(call, diagnostics.watchEdit(path, session));
  }

  return {
    beforeTool(call, session) {
      if (extensions.languageServers.length === 0) return;
      const access = call.tool.access(call.input, session);
      if (access.kind === "edit") return watch(call, access.path, session);
    },

    afterTool: (call) => onceEdited.get(call)?.(),

    beforeRequest: (session, signal) =>
      diagnostics?.report(session, signal).then((errors) => {
        const text = `The language server found new errors after your edits:\n${secrets.mask(errors)}`;
        if (errors) session.remind({ kind: "diagnostics", role: "user", text });
      }),

    close: () => diagnostics?.close(),
  };
}
