import { expect, test } from "vitest";
import { anthropic } from "./definitions/anthropic.ts";
import { diagnose } from "./failure.ts";
import type { Site } from "./sites.ts";

const site = { definition: anthropic, context: { env: {} } } as Site;

test.for([
  [400, "prompt is too long: 210000 tokens > 200000 maximum", "too_long"],
  [400, "Input is too long for requested model.", "too_long"],
  [400, "This model's maximum context length is 8192 tokens", "too_long"],
  [400, "the request exceeds the available context size", "too_long"],
  [413, "Request exceeds the maximum allowed number of bytes", "too_long"],
  [400, "messages.1.content.0: Invalid `signature` in `thinking` block", "thinking"],
  [400, "The block is bound to a different conversation", "thinking"],
  [400, "role 'system' is not supported on this model", "system_role"],
  [400, "messages.0.content.1.image.source: image exceeds 5 MB maximum", "media"],
  [400, "Could not process PDF", "media"],
  [500, "image input is not supported - hint: you may need to provide the mmproj", "media"],
  [404, "No endpoints found that support image input", "media"],
  [400, "thinking.type: `disabled` is not accepted. See the documentation.", undefined],
  [400, "tools.3.name: should match pattern; fix it immediately", undefined],
  [429, "Too many tokens, please wait before trying again.", undefined],
] as const)("%i %s is the fault %s", ([status, message, fault]) => {
  const thrown = Object.assign(new Error(message), { status, error: { error: { message } } });

  expect(diagnose(thrown, { site, reached: true }).error.fault).toBe(fault);
});
