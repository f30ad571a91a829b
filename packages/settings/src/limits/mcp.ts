import type { LimitGroup } from "./limit.ts";

export const mcpLimits = {
  mcpStartTimeoutMs: {
    default: 30_000,
    min: 1,
    env: "MCP_TIMEOUT",
    description: "Time allowed for a server to start.",
  },
  mcpToolTimeoutMs: {
    default: 100_000_000,
    min: 1,
    env: "MCP_TOOL_TIMEOUT",
    description: "Time allowed for one tool call.",
  },
  mcpOutputMaxTokens: {
    default: 25_000,
    min: 1,
    env: "MAX_MCP_OUTPUT_TOKENS",
    description: "Most tokens of one tool result.",
  },
  mcpDeclaredOutputMaxChars: {
    default: 500_000,
    min: 1,
    description: "Most characters that a tool can claim for its own results.",
  },
  mcpMessageMaxChars: {
    default: 64_000_000,
    min: 1,
    description: "Most characters of one message from a server; over HTTP, bytes.",
  },
  mcpListMaxItems: {
    default: 20_000,
    min: 1,
    description: "Most tools, prompts or resources that one server can list.",
  },
  mcpDescriptionMaxChars: {
    default: 2048,
    min: 1,
    description: "Most characters of a tool's description or a server's instructions.",
  },
  mcpDirectToolsMaxChars: {
    default: 10_000,
    description: "MCP tools go behind ToolSearch when their definitions take more characters.",
  },
  mcpNoticesMaxChars: {
    default: 8000,
    description: "Characters for the tool names and instructions of the servers behind ToolSearch, shared by all.",
  },
  toolSearchResults: {
    default: 5,
    min: 1,
    description: "Tools that one search gives, unless the model asks for more.",
  },
  mcpReconnectTries: {
    default: 5,
    description: "Further tries after a remote server drops and does not answer at once.",
  },
  mcpReconnectDelayMs: { default: 1000, description: "Wait before the first of those tries. It doubles each time." },
  mcpHeadersHelperTimeoutMs: { default: 10_000, min: 1, description: "Time allowed for a `headersHelper`." },
  mcpLoginTimeoutMs: {
    default: 300_000,
    min: 1,
    description: "Time allowed for signing in to a server in the browser.",
  },
  serverExitWaitMs: {
    default: 100,
    description: "Time for an MCP or language server to take its leave when rein is done with it.",
  },
  serverStopGraceMs: { default: 500, description: "Time between SIGTERM and SIGKILL for an MCP or language server." },
  languageServerStartTimeoutMs: {
    default: 30_000,
    min: 1,
    description: "Time allowed for a language server to start, unless it sets its own.",
  },
  languageServerMaxRestarts: {
    default: 3,
    description: "Restarts of a language server that crashes, unless it sets its own.",
  },
  diagnosticsFirstWaitMs: {
    default: 10_000,
    description: "Longest wait for a language server's first report, start-up included.",
  },
  diagnosticsWaitMs: {
    default: 2000,
    description: "Longest wait for each later report. One that comes after it joins a later request.",
  },
  diagnosticsSettleMs: {
    default: 150,
    description: "Quiet time after a pushed report, in which a server can follow it with another.",
  },
  diagnosticsMaxShown: { default: 20, min: 1, description: "Most errors in one report to the model." },
} satisfies LimitGroup;
