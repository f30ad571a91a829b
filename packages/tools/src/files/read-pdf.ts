import { PDFDocument } from "@cantoo/pdf-lib";
import { messageOf, plural, ToolError } from "@rein/core";
import type { Limits } from "@rein/settings";

export interface PdfRead {
  type: "pdf";
  file: {
    filePath: string;
    base64: string;
    originalSize: number;
    firstPage: number;
    lastPage: number;
    totalPages: number;
  };
}

export async function readPdf(
  bytes: Uint8Array,
  filePath: string,
  pages: string | undefined,
  limits: Limits,
): Promise<PdfRead> {
  const { source, totalPages } = await open(bytes, filePath);
  if (!pages && totalPages > limits.pdfWholePages) {
    throw new ToolError(
      `${filePath} has ${totalPages} pages. Give pages, such as "1-5", at most ${limits.pdfMaxPages} at a time.`,
    );
  }
  const [firstPage, lastPage] = pageRange(pages || "1-", totalPages);
  const count = lastPage - firstPage + 1;
  if (count > limits.pdfMaxPages)
    throw new ToolError(`That is ${count} pages. Ask for at most ${limits.pdfMaxPages} at a time.`);

  let data = bytes;
  if (count < totalPages) {
    const extract = await PDFDocument.create({ updateMetadata: false });
    const indices = Array.from({ length: count }, (_, index) => firstPage - 1 + index);
    for (const page of await extract.copyPages(source, indices)) extract.addPage(page);
    data = await extract.save();
  }
  if (data.length > limits.pdfMaxBytes) {
    throw new ToolError(
      `These pages take ${data.length} bytes, over the limit of ${limits.pdfMaxBytes}. Ask for fewer, or use pdftotext.`,
    );
  }
  return {
    type: "pdf",
    file: { filePath, base64: data.toBase64(), originalSize: bytes.length, firstPage, lastPage, totalPages },
  };
}

async function open(bytes: Uint8Array, path: string): Promise<{ source: PDFDocument; totalPages: number }> {
  try {
    const source = await PDFDocument.load(bytes, {
      updateMetadata: false,
      ignoreEncryption: true,
      parseSpeed: Infinity,
    });
    if (source.isEncrypted) throw new Error("it is encrypted");
    return { source, totalPages: source.getPageCount() };
  } catch (error) {
    throw new ToolError(`The PDF ${path} cannot be opened (${messageOf(error)}). Try pdftotext or qpdf in Bash.`);
  }
}

function pageRange(pages: string, total: number): [first: number, last: number] {
  const [, from, dash, to] = /^\s*(\d+)\s*(-)?\s*(\d+)?\s*$/.exec(pages) ?? [];
  const first = Number(from);
  const last = Math.min(total, dash ? Number(to ?? total) : first);
  if (first >= 1 && first <= last) return [first, last];
  throw new ToolError(`"${pages}" is not a range in a PDF of ${plural(total, "page")}. Write "3" or "2-4".`);
}
