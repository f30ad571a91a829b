import type { Content, ImageBlock, JsonObject, Session } from "@rein/core";
import type { Config } from "@rein/settings";

export interface ServerProcess {
  stdout: ReadableStream<Uint8Array<ArrayBuffer>>;
  write(data: string): void;
  /** Resolves with a sentence on how it ended. */
  ended: Promise<string>;
  /** Ends it and all that it started. */
  stop(): Promise<void>;
}

/** Carries a JSON-RPC message to a server inside the front end's client, and gives the reply to a request. */
export type Bridge = (server: string, message: JsonObject) => Promise<unknown>;

export interface ElicitationRequest {
  server: string;
  message: string;
  mode: "form" | "url";
  url?: string;
  elicitationId?: string;
  requestedSchema?: JsonObject;
}

export interface ElicitationReply {
  action: "accept" | "decline" | "cancel";
  content?: JsonObject;
}

/** What a connection needs from the rest of rein. */
export interface ConnectionServices {
  config: Config;
  version: string;
  bridge?: Bridge;
  spawn(command: string[], env: Record<string, string>): ServerProcess;
  roots(): string[];
  elicit(request: ElicitationRequest, signal: AbortSignal): Promise<ElicitationReply>;
  warn(text: string): void;
  /** A server's status, tools or prompts changed. */
  changed(): void;
}

/** What turns a server's content into something that a model accepts. */
export interface ContentServices {
  config: Config;
  fitImage(bytes: Uint8Array): Promise<ImageBlock>;
  /** Gives the path. */
  saveBytes(bytes: Uint8Array, extension: string, session: Session): string;
  /** Saves the text, and gives its start in place of it. */
  offload(content: Content, session: Session): Content;
}
