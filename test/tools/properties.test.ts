import { closeSync, openSync } from "node:fs";
import { spliceBetween, undoSplice } from "@rein/sessions/checkpoints/splice";
import { replaceText } from "@rein/tools/files/replace-text";
import { scanLines } from "@rein/tools/files/scan-lines";
import { expect, forSeeds, test } from "../support/fixture.ts";

const PIECES = ["a", "b", "\n", "$&", "é", "😀", "😁", "\t"];

test("an edit to a CRLF file equals the same edit to its LF twin", () =>
  forSeeds(500, (random) => {
    const oldString = `x${random.text(3, PIECES)}`.slice(random.int(0, 1)) || "x";
    const newString = random.text(4, PIECES);
    const text = `\n${random.text(8, PIECES)}${oldString}${random.text(8, PIECES)}`;
    const expected = text.split(oldString).join(newString);
    const replacement = { oldString, newString, replaceAll: true };
    expect(replaceText(text, replacement).text).toBe(expected);
    expect(replaceText(text.replaceAll("\n", "\r\n"), replacement).text).toBe(expected.replaceAll("\n", "\r\n"));
  }));

test("lines and checksum do not depend on where chunks end", ({ world }) =>
  forSeeds(200, async (random) => {
    const text = random.text(40, PIECES);
    world.write({ file: text });
    const lines = text ? text.replace(/\n$/, "").split("\n") : [];
    const from = random.int(1, 4);
    const found = [];
    const descriptor = openSync(world.path("file"), "r");
    const take = (line) => found.push(line) > 0;
    const signal = new AbortController().signal;
    const scan = await scanLines(descriptor, {
      size: random.int(1, 9),
      from,
      to: from + 2,
      maxLineBytes: 999,
      toEnd: true,
      take,
      signal,
    });
    closeSync(descriptor);
    expect(found).toEqual(lines.slice(from - 1, from + 2));
    expect(scan).toEqual({
      lines: lines.length,
      whole: { size: Buffer.byteLength(text), checksum: Bun.hash.crc32(text) },
    });
  }));

test("a splice takes any change back", () =>
  forSeeds(500, (random) => {
    const [start, old, updated, end] = random.array(4, 4, () => random.text(10, PIECES));
    const [before, after] = [start + old + end, start + updated + end];
    expect(undoSplice(after, spliceBetween(before, after), true)).toBe(before);
  }));
