import { defineTool, type PermissionQuestion, type Session } from "@rein/core";
import * as z from "zod";
import { savingRules } from "../verdicts.ts";

/** Never offered to the model: it gives the question the shape that front ends know. */
const networkAccess = defineTool({
  name: "SandboxNetworkAccess",
  description: "A sandboxed command's connection to a host.",
  input: z.object({ host: z.string() }),
  access: ({ host }) => ({ kind: "external", subject: host }),
  title: ({ host }) => host,
  run: ({ host }) => host,
  render: (host) => host,
});

export function hostQuestion(host: string, address: string, session: Session): PermissionQuestion {
  return {
    call: { id: crypto.randomUUID(), tool: networkAccess, input: { host } },
    session,
    title: address,
    verdict: {
      behavior: "ask",
      reason: `A sandboxed command wants to connect to ${address}, which is not an allowed host.`,
      suggestions: /^[\w.-]+$/.test(host) ? [savingRules("WebFetch", [`domain:${host}`])] : [],
    },
  };
}
