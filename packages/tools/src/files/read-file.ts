import { closeSync, constants, openSync, readFileSync, readSync, type Stats } from "node:fs";
import { type Content, type ContentBlock, type Session, ToolError, textBlock } from "@rein/core";
import { changeStamp, realPath } from "@rein/settings";
import { nameOfBytes, recordSighting, type Sighting, sightingOf } from "./ledger.ts";
import type { CellView } from "./notebook.ts";
import { missingFile, statRegularFile } from "./paths.ts";
import type { FittedImage } from "./read-image.ts";
import type { PdfRead } from "./read-pdf.ts";
import { BYTES_PER_TOKEN, readText, renderText, type TextRead } from "./read-text.ts";
import type { FileServices } from "./services.ts";

export interface ReadRequest {
  path: string;
  offset?: number;
  limit?: number;
  pages?: string;
  maxTokens: number;
  /** Lifts the gate on the file's size, the default number of lines and the cut of long lines. */
  large?: boolean;
  /** The call that will carry the result. Without one, the result is never a stub. */
  toolUseId?: string;
  session: Session;
  signal: AbortSignal;
}

export type ReadOutput =
  | TextRead
  | PdfRead
  | { type: "image"; file: FittedImage }
  | { type: "notebook"; file: { filePath: string; cells: CellView[]; firstCell: number; totalCells: number } }
  | { type: "file_unchanged"; file: { filePath: string } };

interface OpenFile {
  path: string;
  descriptor: number;
  stats: Stats;
}

/** A result, and the lines or cells that it shows in full. */
interface View {
  output: ReadOutput;
  content: string;
  shows?: { from: number; through: Sighting["seen"] };
}

const IMAGE_SIGNATURE = /^(\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP)/s;
const SNIFFED_BYTES = 512;
const RANGES_REMEMBERED = 8;

/** In a small window, more than a quarter would be compacted away before the model saw it. */
export function withinWindow(tokens: number, session: Session): number {
  return Math.min(tokens, Math.floor(session.model.contextWindow / 4));
}

/** Reads a file as its content says it should be read, and notes what the model has now seen of it. */
export async function readFile(request: ReadRequest, services: FileServices): Promise<ReadOutput> {
  const { path, session, toolUseId } = request;
  const stats = statRegularFile(path);
  if (!stats) throw missingFile(path, session);
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  let view: View;
  try {
    view = await viewFile({ path, descriptor, stats }, request, services);
  } finally {
    closeSync(descriptor);
  }

  const real = realPath(path);
  const known = sightingOf(session, real);
  const same = known?.content === view.content ? known : undefined;
  const range = [request.offset || 1, request.limit, request.pages, request.large].join();
  const earlier = same?.reads?.find(([read]) => read === range)?.[1];
  if (toolUseId && earlier && session.context.isWhole(earlier))
    return { type: "file_unchanged", file: { filePath: path } };

  const others = same?.reads?.filter(([read]) => read !== range).slice(1 - RANGES_REMEMBERED) ?? [];
  recordSighting(session, real, {
    content: view.content,
    stamp: changeStamp(stats),
    seen: widen(same?.seen ?? 0, view.shows),
    reads: toolUseId ? [...others, [range, toolUseId]] : others,
  });
  return view.output;
}

function widen(seen: Sighting["seen"], shows: View["shows"]): Sighting["seen"] {
  if (seen === "all" || !shows || shows.from > seen + 1) return seen;
  return shows.through === "all" ? "all" : Math.max(seen, shows.through);
}

async function viewFile(file: OpenFile, request: ReadRequest, services: FileServices): Promise<View> {
  const { path, stats } = file;
  const { limits } = services.config;
  const start = Buffer.allocUnsafe(SNIFFED_BYTES);
  const head = start.toString("latin1", 0, readSync(file.descriptor, start, 0, SNIFFED_BYTES, 0));
  const first = request.offset || 1;

  if (IMAGE_SIGNATURE.test(head)) {
    const bytes = loadWhole(path, stats, services);
    const { fitImage } = await import("./read-image.ts");
    return { output: { type: "image", file: await fitImage(bytes, path, limits) }, content: nameOfBytes(bytes) };
  }
  if (head.startsWith("%PDF-")) {
    const bytes = loadWhole(path, stats, services);
    const { readPdf } = await import("./read-pdf.ts");
    return { output: await readPdf(bytes, path, request.pages, limits), content: nameOfBytes(bytes) };
  }
  refuseBinary(head, path);
  if (path.endsWith(".ipynb") && stats.size > 0) return viewNotebook(file, request, services);

  if (
    stats.size > limits.readMaxBytes &&
    request.offset === undefined &&
    request.limit === undefined &&
    !request.large
  ) {
    throw new ToolError(
      `${path} has ${stats.size} bytes, over the ${limits.readMaxBytes} that are read whole. Give offset and limit, or search it with Grep.`,
    );
  }
  const lineCount = request.limit ?? (request.large ? Infinity : limits.readDefaultLines);
  const { maxTokens, signal } = request;
  const maxLineChars = request.large ? maxTokens * BYTES_PER_TOKEN : limits.readMaxLineChars;
  const { output, content, cut, reachesEnd } = await readText(
    file,
    { startLine: first, lineCount, maxTokens, maxLineChars, signal },
    services,
  );
  const through = reachesEnd ? "all" : first + output.file.numLines - 1;
  return { output, content, shows: cut ? undefined : { from: first, through } };
}

async function viewNotebook({ path, stats }: OpenFile, request: ReadRequest, services: FileServices): Promise<View> {
  const bytes = loadWhole(path, stats, services);
  const { parseNotebook, viewCells } = await import("./notebook.ts");
  const notebook = parseNotebook(new TextDecoder().decode(bytes), path);
  const first = request.offset || 1;
  const range = { first, count: request.limit ?? Infinity, maxChars: request.maxTokens * BYTES_PER_TOKEN };
  const cells = await viewCells(notebook, range, services.config.limits, services.secrets.mask);
  const totalCells = notebook.cells.length;
  const last = first + cells.length - 1;
  return {
    output: { type: "notebook", file: { filePath: path, cells, firstCell: first, totalCells } },
    content: nameOfBytes(bytes),
    shows: { from: first, through: last >= totalCells ? "all" : last },
  };
}

export function loadWhole(path: string, stats: Stats, { config }: FileServices): Buffer {
  if (stats.size <= config.limits.loadMaxBytes) return readFileSync(path);
  throw new ToolError(
    `${path} has ${stats.size} bytes, over the limit of ${config.limits.loadMaxBytes}. Work on it in Bash.`,
  );
}

/** `head` is the start of a file, a character for each byte. */
export function refuseBinary(head: string, path: string): void {
  if (/^(\xff\xfe|\xfe\xff)/.test(head))
    throw new ToolError(`${path} is UTF-16. Go through iconv -f UTF-16 -t UTF-8 in Bash.`);
  if (head.includes("\0"))
    throw new ToolError(`${path} holds NUL bytes: it is binary, or UTF-16. Inspect it in Bash with file or xxd.`);
}

export function renderRead(output: ReadOutput): Content {
  switch (output.type) {
    case "text":
      return renderText(output);
    case "file_unchanged":
      return "The file is unchanged since you read this same range. That result, above, still holds.";
    case "image": {
      const { originalWidth, originalHeight, displayWidth, displayHeight } = output.file.dimensions;
      const note = `[Shrunk from ${originalWidth}x${originalHeight} to ${displayWidth}x${displayHeight}.]`;
      return displayWidth === originalWidth ? [imageBlock(output.file)] : [imageBlock(output.file), textBlock(note)];
    }
    case "pdf": {
      const { base64, firstPage, lastPage, totalPages } = output.file;
      return [
        textBlock(`Pages ${firstPage}-${lastPage} of ${totalPages}.`),
        { type: "document", source: { type: "base64", media_type: "application/pdf", data: base64 } },
      ];
    }
    case "notebook": {
      const { cells, firstCell, totalCells } = output.file;
      const next = firstCell + cells.length;
      const blocks = cells.flatMap(cellBlocks);
      if (cells.length === 0) return `[No cells here: the notebook has ${totalCells}.]`;
      if (next > totalCells) return blocks;
      return [
        ...blocks,
        textBlock(`[PARTIAL view: cells ${firstCell}-${next - 1} of ${totalCells}. Continue with offset ${next}.]`),
      ];
    }
  }
}

function cellBlocks({ cell_id, cellType, source, outputs }: CellView): ContentBlock[] {
  const printed = outputs.flatMap((output) => ("text" in output ? [output.text] : [])).join("\n");
  const text = `<cell id="${cell_id}" type="${cellType}">\n${source}\n</cell>${printed && `\n<output>\n${printed}\n</output>`}`;
  return [textBlock(text), ...outputs.flatMap((output) => ("base64" in output ? [imageBlock(output)] : []))];
}

function imageBlock({ base64, type }: { base64: string; type: string }): ContentBlock {
  return { type: "image", source: { type: "base64", media_type: type, data: base64 } };
}
