import {
  type ModelOptions,
  messagesWire,
  type Script,
  type ScriptedModel,
  startModel,
  type Wire,
  type World,
} from "../../support/index.ts";
import { AWS_KEYS, bedrockWire, mantleWire } from "./bedrock-wire.ts";
import { chatWire } from "./chat-wire.ts";
import { stub } from "./stub.ts";
import { vertexWire } from "./vertex-wire.ts";

export interface TestProvider {
  name: string;
  wire: Wire;
  /** The credential that the server must see. */
  key: string;
  /** The default model, as the server must see it. */
  model: string;
  env(url: string, world: World): Record<string, string>;
}

/** Keeps every cloud's credential chain away from its metadata service. */
export const NO_METADATA = {
  AWS_EC2_METADATA_DISABLED: "true",
  METADATA_SERVER_DETECTION: "none",
  AZURE_TOKEN_CREDENTIALS: "AzureCliCredential",
};

export const QUICK_RETRIES = ["--settings", JSON.stringify({ limits: { retryDelayMs: 1 } })];

export const anthropic: TestProvider = {
  name: "anthropic",
  wire: messagesWire,
  key: "anthropic-test-key",
  model: "claude-opus-5-6",
  env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "anthropic-test-key" }),
};

export const bedrock: TestProvider = {
  name: "bedrock",
  wire: bedrockWire,
  key: AWS_KEYS.id,
  model: "global.anthropic.claude-opus-5-6",
  env: (url) => ({
    CLAUDE_CODE_USE_BEDROCK: "1",
    ANTHROPIC_BEDROCK_BASE_URL: url,
    AWS_REGION: "eu-west-1",
    AWS_ACCESS_KEY_ID: AWS_KEYS.id,
    AWS_SECRET_ACCESS_KEY: AWS_KEYS.secret,
  }),
};

export const mantle: TestProvider = {
  name: "mantle",
  wire: mantleWire,
  key: AWS_KEYS.id,
  model: "anthropic.claude-opus-5-6",
  env: (url) => ({
    CLAUDE_CODE_USE_MANTLE: "1",
    ANTHROPIC_BEDROCK_MANTLE_BASE_URL: `${url}/anthropic`,
    AWS_ACCESS_KEY_ID: AWS_KEYS.id,
    AWS_SECRET_ACCESS_KEY: AWS_KEYS.secret,
  }),
};

export const vertex: TestProvider = {
  name: "vertex",
  wire: vertexWire,
  key: "google-access-token",
  model: "claude-opus-5-6",
  env(url, world) {
    const tokens = stub({ "/token": { access_token: "google-access-token", token_type: "Bearer", expires_in: 3600 } });
    world.write({
      "~/subject-token": "subject",
      "~/google.json": {
        type: "external_account",
        audience: "test-audience",
        subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
        token_url: `${tokens.url}/token`,
        credential_source: { file: world.path("~/subject-token") },
      },
    });
    return {
      CLAUDE_CODE_USE_VERTEX: "1",
      ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
      ANTHROPIC_VERTEX_PROJECT_ID: "test-project",
      CLOUD_ML_REGION: "us-east5",
      GOOGLE_APPLICATION_CREDENTIALS: world.path("~/google.json"),
    };
  },
};

export const foundry: TestProvider = {
  name: "foundry",
  wire: messagesWire,
  key: "foundry-test-key",
  model: "claude-opus-5-6",
  env: (url) => ({
    CLAUDE_CODE_USE_FOUNDRY: "1",
    ANTHROPIC_FOUNDRY_BASE_URL: `${url}/anthropic`,
    ANTHROPIC_FOUNDRY_API_KEY: "foundry-test-key",
  }),
};

export const openai: TestProvider = {
  name: "openai",
  wire: chatWire,
  key: "openai-test-key",
  model: "test-model",
  env: (url) => ({
    ANTHROPIC_MODEL: "openai/test-model",
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: "openai-test-key",
    REIN_CONTEXT_WINDOW: "200000",
  }),
};

export const PROVIDERS = [anthropic, bedrock, mantle, vertex, foundry, openai];

/** Starts a server in the provider's dialect, and sets the world up to use it. */
export async function serveAs(
  world: World,
  provider: TestProvider,
  script: Script,
  options: ModelOptions = {},
): Promise<ScriptedModel> {
  const model = await startModel(script, { wire: provider.wire, key: provider.key, ...options });
  world.models.push(model);
  Object.assign(world.env, NO_METADATA, provider.env(model.url, world));
  return model;
}
