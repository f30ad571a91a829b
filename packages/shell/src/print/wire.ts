import type { Agent } from "@rein/agent/agent";
import type { JsonObject } from "@rein/core";
import { writeLine } from "../output.ts";

export function writeJson(value: unknown): void {
  // Some clients' line readers also split at these two, which JSON leaves unescaped.
  writeLine(JSON.stringify(value).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029"));
}

/** Adds the two fields that every message carries. */
export function stamped(message: JsonObject, agent: Agent): JsonObject {
  return { ...message, uuid: message.uuid ?? crypto.randomUUID(), session_id: agent.session.transcript.sessionId };
}

export function systemMessage(subtype: string, fields: JsonObject): JsonObject {
  return { type: "system", subtype, ...fields };
}

/** The Agent tool keeps its older name in the two places where clients look for it. */
export function wireToolName(name: string): string {
  return name === "Agent" ? "Task" : name;
}
