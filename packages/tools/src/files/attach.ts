import { type Attachment, defuseTags, textOf, toBlocks } from "@rein/core";
import { type ReadRequest, readFile, renderRead } from "./read-file.ts";
import { BYTES_PER_TOKEN } from "./read-text.ts";
import type { FileServices } from "./services.ts";

/** A file as Read would give it, to be sent without a call. */
export async function fileAttachment(
  kind: string,
  heading: string,
  request: ReadRequest,
  services: FileServices,
): Promise<Attachment> {
  const output = await readFile(request, services);
  const blocks = toBlocks(renderRead(output));
  const media = blocks.filter(({ type }) => type !== "text");
  const text = defuseTags(services.secrets.mask(`${heading}\n${textOf(blocks)}`.trimEnd()));
  return { kind, role: "user", text, media: media.length > 0 ? media : undefined };
}

export function tokensOf({ text }: Attachment): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}
