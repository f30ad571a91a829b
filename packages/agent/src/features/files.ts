import { editTool } from "@rein/tools/edit";
import type { FileServices } from "@rein/tools/files/services";
import { notebookEditTool } from "@rein/tools/notebook-edit";
import { readTool } from "@rein/tools/read";
import { writeTool } from "@rein/tools/write";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export function filesFeature({ config, secrets }: Runtime): Feature {
  const services: FileServices = { config, secrets, beforeWrite: async () => {} };
  const tools = [readTool, writeTool, editTool, notebookEditTool].map((create) => create(services));
  return { tools: () => tools };
}
