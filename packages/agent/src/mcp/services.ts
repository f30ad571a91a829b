import { join } from "node:path";
import { offload, saveFile } from "@rein/compaction/offload";
import { abortable, type HookOutcome, mapText, type Session } from "@rein/core";
import type { ContentServices, ElicitationReply, ElicitationRequest } from "@rein/mcp/services";
import { isJsonObject } from "@rein/settings";
import type { Runtime } from "../runtime.ts";

export function contentServices({ config, secrets }: Runtime): ContentServices {
  return {
    config,
    async fitImage(bytes) {
      const { fitImage } = await import("@rein/tools/files/read-image");
      const { type, base64 } = await fitImage(bytes, "from the server", config.limits);
      return { type: "image", source: { type: "base64", media_type: type, data: base64 } };
    },
    saveBytes: (bytes, extension, { transcript }) =>
      saveFile(join(transcript.directory, "tool-results", `${Bun.hash(bytes).toString(36)}.${extension}`), bytes),
    offload(content, { transcript }) {
      const masked = mapText(content, (text) => secrets.mask(text));
      return offload(masked, transcript.directory, config.limits.toolResultPreviewChars);
    },
  };
}

/** Hooks answer first, then the person. With neither, the request is declined. */
export async function elicit(
  { hooks, host }: Runtime,
  session: Session | undefined,
  request: ElicitationRequest,
  signal: AbortSignal,
): Promise<ElicitationReply> {
  if (!session) return { action: "decline" };
  const { server, message, mode, url, requestedSchema } = request;
  const common = { mcp_server_name: server, mode, elicitation_id: request.elicitationId };
  const asked = { ...common, message, url, requested_schema: requestedSchema };
  const reply = replyOf(await hooks.fire("Elicitation", asked, { session, signal })) ??
    (host.elicit &&
      (await abortable(host.elicit({ server, message, mode, url, requestedSchema }, signal), signal))) ?? {
      action: "decline",
    };
  return replyOf(await hooks.fire("ElicitationResult", { ...common, ...reply }, { session, signal })) ?? reply;
}

function replyOf({ block, specific }: HookOutcome): ElicitationReply | undefined {
  if (block !== undefined) return { action: "decline" };
  for (const action of ["decline", "cancel", "accept"] as const) {
    const output = specific.find((candidate) => candidate.action === action);
    if (output) return { action, content: isJsonObject(output.content) ? output.content : undefined };
  }
  return undefined;
}
