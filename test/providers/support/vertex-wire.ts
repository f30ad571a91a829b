import { messagesWire, reject, type Wire } from "../../support/index.ts";

const ROUTE = /^\/v1\/projects\/[\w-]+\/locations\/[\w-]+\/publishers\/anthropic\/models\/([^/]+):streamRawPredict$/;

export const vertexWire: Wire = {
  ...messagesWire,
  decode({ path, headers, raw }) {
    const model = ROUTE.exec(path)?.[1] ?? reject(`Not found: ${path}`, 404);
    const { anthropic_version, ...body } = JSON.parse(raw);
    if (anthropic_version !== "vertex-2023-10-16") reject("Invalid API version");
    if ("model" in body) reject("model: Extra inputs are not permitted");
    return { body: { ...body, model }, betas: headers["anthropic-beta"]?.split(",") ?? [] };
  },
  encodeError: ({ status, message }) => [{ error: { code: status, message, status: "FAILED" } }],
};
