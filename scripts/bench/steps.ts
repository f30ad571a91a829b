import type { World } from "../../test/support/index.ts";
import type { Contender } from "./contenders.ts";
import type { Step } from "./play.ts";

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function sourceText(tag: string, lines: number): string {
  return times(lines, (line) => `  const value${line} = compute("${tag}", options.limit + ${line});\n`).join("");
}

export function echoSteps(contender: Contender, count: number): Step[] {
  return times(count, (index) => ({ reply: contender.shell(`echo step$((${index}+1))`), expect: `step${index + 1}` }));
}

/** Writes a source file, and gives the step that reads it. */
export function readStep(contender: Contender, world: World, index: number, lines: number): Step {
  const path = world.path(`src/file${index}.ts`);
  world.write({ [path]: sourceText(`file${index}`, lines) });
  return { reply: contender.read?.(path) ?? {}, expect: `"file${index}", options.limit + ${lines - 1})` };
}
