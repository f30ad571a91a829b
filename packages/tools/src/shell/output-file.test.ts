import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { OutputFile } from "./output-file.ts";

const KEY = `-----BEGIN KEY-----\n${"c2VjcmV0\n".repeat(40)}-----END KEY-----`;
const mask = (text: string) => text.replace(/-----BEGIN KEY.*?END KEY-----|tok_\w{20}/gs, "[masked]");

test.for([1, 7, 100, 4099, 65_536])("writes of %i bytes give the text masked as a whole", (size) => {
  const directory = mkdtempSync(join(tmpdir(), "rein-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const path = join(directory, "out");
  const longLine = `tok_${"a".repeat(20)} 😀é `.repeat(size > 50 ? 3000 : 3);
  const text = `start\n${KEY}\n${longLine}${KEY} end`;
  const file = new OutputFile({ path, maxBytes: 1e6, mask, onIncomplete: expect.unreachable });
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) file.write(bytes.subarray(at, at + size));
  file.close();
  expect(readFileSync(path, "utf8")).toBe(mask(text));
});
