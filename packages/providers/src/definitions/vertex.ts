import { isSwitchedOn } from "@rein/settings";
import { ALIASES, CLAUDE_MODELS, identifyClaude } from "../catalogue.ts";
import { cloudCredentials, exportToProcess, isolated, readHostPart, readUrl, setupError } from "../http.ts";
import { messagesClientOptions, messagesConnection } from "../messages/connection.ts";
import { describeClaude, REGIONAL_SURCHARGE } from "../messages/describe.ts";
import type { ProviderDefinition, Variables } from "../provider.ts";

const SCOPE = "https://www.googleapis.com/auth/cloud-platform";
const LOGIN_ADVICE = "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS.";

export const vertex: ProviderDefinition = {
  name: "vertex",
  label: "Google Vertex AI",
  servesClaude: true,
  switch: "CLAUDE_CODE_USE_VERTEX",
  variables: {
    baseUrl: "ANTHROPIC_VERTEX_BASE_URL",
    region: "CLOUD_ML_REGION",
    project: "ANTHROPIC_VERTEX_PROJECT_ID",
  },
  displaces: ["CLAUDE_CODE_SKIP_VERTEX_AUTH"],
  requires: [["project"]],

  credentialSource({ env }) {
    if (isSwitchedOn(env.CLAUDE_CODE_SKIP_VERTEX_AUTH)) return "CLAUDE_CODE_SKIP_VERTEX_AUTH";
    const wanted = isSwitchedOn(env.CLAUDE_CODE_USE_VERTEX) || env.ANTHROPIC_VERTEX_PROJECT_ID;
    return wanted ? "Google's default credentials" : undefined;
  },

  describe: (name, context) =>
    describeClaude(name, context, {
      wireName,
      surcharge: () => (regionOf(context.env) === "global" ? 1 : REGIONAL_SURCHARGE),
      webSearch: true,
    }),

  list: async () => Object.values(ALIASES),

  async connect(context) {
    const { env, config } = context;
    const projectId = env.ANTHROPIC_VERTEX_PROJECT_ID || env.GOOGLE_CLOUD_PROJECT || env.GCLOUD_PROJECT;
    if (!projectId)
      throw setupError("Vertex AI needs a project. Set ANTHROPIC_VERTEX_PROJECT_ID, or run `rein auth login`.");
    exportToProcess(config.settings.env, /^(GOOGLE_|GCLOUD_|GCE_|CLOUDSDK_|METADATA_SERVER_)/);
    const { AnthropicVertex } = await import("@anthropic-ai/vertex-sdk");
    const { GoogleAuth, PassThroughClient } = await import("google-auth-library");
    const client = isolated(
      () =>
        new AnthropicVertex({
          ...messagesClientOptions(context),
          baseURL: readUrl(env, "ANTHROPIC_VERTEX_BASE_URL"),
          region: regionOf(env),
          projectId,
          // The client would keep its first credentials for good, even missing ones, so `authorize` supplies them.
          authClient: new PassThroughClient(),
        }),
    );
    const body = { anthropic_version: "vertex-2023-10-16" };
    if (isSwitchedOn(env.CLAUDE_CODE_SKIP_VERTEX_AUTH)) return messagesConnection(client, context, { body });
    let auth: InstanceType<typeof GoogleAuth> | undefined;
    return messagesConnection(client, context, {
      body,
      async authorize() {
        const current = auth ?? new GoogleAuth({ scopes: SCOPE, projectId });
        auth = undefined;
        const headers = await cloudCredentials(current.getRequestHeaders(), "Google", LOGIN_ADVICE);
        auth = current;
        return Object.fromEntries(headers);
      },
      renewCredentials() {
        auth = undefined;
      },
    });
  },
};

function regionOf(env: Variables): string {
  return readHostPart(env, "CLOUD_ML_REGION") ?? "global";
}

function wireName(id: string): string {
  const short = identifyClaude(id)?.id ?? id;
  const snapshot = CLAUDE_MODELS[short]?.snapshot;
  return snapshot ? `${short}@${snapshot}` : id;
}
