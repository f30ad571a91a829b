import { mkdirSync, writeFileSync } from "node:fs";
import type { World } from "../../../test/support/index.ts";
import { sourceText } from "../steps.ts";

const FILES_PER_FOLDER = 50;

export function treePath(index: number): string {
  const folder = Math.floor(index / FILES_PER_FOLDER);
  return `packages/p${folder % 40}/d${folder}/file${index}.ts`;
}

export function writeTree(world: World, files: number): void {
  const text = sourceText("tree", 10);
  for (let index = 0; index < files; index++) {
    const path = world.path(treePath(index));
    if (index % FILES_PER_FOLDER === 0) mkdirSync(path.slice(0, path.lastIndexOf("/")), { recursive: true });
    writeFileSync(path, text);
  }
}
