import type { Awaitable, ModelInfo, ModelRequest, StreamEvent, Usage } from "@rein/core";
import type { Config } from "@rein/settings";

export type Variables = Readonly<Record<string, string | undefined>>;

export interface ModelsOptions {
  fallbackModels?: string[];
  betas?: string[];
  /** A saved profile, which then outranks the environment. */
  profile?: string;
  /** Gets each request's body, exactly as it is sent. */
  onRequest?(body: string): void;
  onWarning?(text: string): void;
}

/** All that one provider may know. */
export interface ProviderContext {
  config: Config;
  options: ModelsOptions;
  /** The environment, with a saved profile's values in place of this provider's own variables. */
  env: Variables;
  /** The name of that profile. */
  profile?: string;
}

/** A model as its provider knows it. */
export interface ModelFacts extends Omit<ModelInfo, "id" | "provider"> {
  /** What the server calls it. */
  wireName: string;
  acceptsImages: boolean;
  /** Its server cuts a prompt that is too long, where others refuse it. */
  truncates?: boolean;
  /** Prompts above this size cost `factor` times as much. */
  longPrompt?: { tokens: number; factor: number };
}

/** A reply that has begun. */
export interface Attempt {
  events: AsyncIterable<StreamEvent>;
  requestId?: string;
}

/** Some servers state what a reply cost, in US dollars. */
export type BilledUsage = Usage & { cost?: number };

export interface Connection {
  /** One attempt at one request, in the Messages API's terms whatever the wire format. */
  send(request: ModelRequest, model: ModelFacts, signal: AbortSignal): Promise<Attempt>;
  /** Present where credentials expire: makes the next attempt fetch new ones. */
  renewCredentials?(): void;
}

export type ProfileField = "apiKey" | "baseUrl" | "region" | "project" | "resource" | "awsProfile";

/** To add a provider, write one of these in `definitions/` and list it in `registry.ts`. */
export interface ProviderDefinition {
  /** The prefix that chooses it: `ollama` in `ollama/qwen3`. */
  name: string;
  label: string;
  /** Whether it takes Claude's aliases and ids. */
  servesClaude: boolean;
  /** The variable that makes it the provider of names without a prefix. */
  switch?: string;
  /** The variable that each field of a profile stands for. */
  variables: Partial<Record<ProfileField, string>>;
  /** The address that settings give it, which its variable outranks. */
  urlInSettings?: string;
  /** More variables that a profile displaces. */
  displaces?: string[];
  /** The fields that a profile needs; one of each list is enough. */
  requires: ProfileField[][];
  /** Where its credentials come from, or undefined when it is not set up. Reads no file and no network. */
  credentialSource(context: ProviderContext): string | undefined;
  describe(name: string, context: ProviderContext): Awaitable<ModelFacts>;
  /** The names of the models that it serves. */
  list(context: ProviderContext): Promise<string[]>;
  /** Loads the SDK. */
  connect(context: ProviderContext): Promise<Connection>;
}
