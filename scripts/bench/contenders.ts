// How to start each agent against a model on loopback, with its optional network traffic turned off.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { API_KEY, BINARY, call, type Reply, type Wire, type World } from "../../test/support/index.ts";
import { responsesWire } from "./responses-wire.ts";

const MODEL = "claude-haiku-4-5";

export interface Contender {
  name: string;
  program: string;
  /** The program is a script, so its size says nothing. */
  needsNode?: boolean;
  wire?: Wire;
  configure(world: World, url: string): void;
  print: string[];
  terminal?: string[];
  shell(command: string): Reply;
  read?(path: string): Reply;
}

function claudeLike(name: string, program: string): Contender {
  return {
    name,
    program,
    configure(world) {
      Object.assign(world.env, { ANTHROPIC_MODEL: MODEL, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" });
      if (world.exists("~/.claude.json")) return;
      world.write({
        "~/.claude.json": {
          hasCompletedOnboarding: true,
          customApiKeyResponses: { approved: [API_KEY] },
          projects: { [world.project]: { hasTrustDialogAccepted: true } },
        },
        "~/.claude/settings.json": { permissions: { allow: ["Bash", "Read", "Edit"] } },
      });
    },
    print: ["-p"],
    terminal: [],
    shell: (command) => call("Bash", { command }),
    read: (path) => call("Read", { file_path: path }),
  };
}

export const rein: Contender = claudeLike("rein", BINARY);

function codex(program: string): Contender {
  return {
    name: "Codex",
    program,
    wire: responsesWire,
    configure(world, url) {
      const lines = [
        'model = "gpt-5"',
        'model_provider = "bench"',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "features.plugins = false",
        `model_providers.bench = { name = "bench", base_url = "${url}/v1", wire_api = "responses" }`,
        `projects."${world.project}".trust_level = "trusted"`,
      ];
      world.write({ "~/.codex/config.toml": lines.join("\n") });
    },
    print: ["exec", "--sandbox", "danger-full-access"],
    terminal: [],
    shell: (cmd) => call("exec_command", { cmd, login: false }),
  };
}

function opencode(program: string): Contender {
  return {
    name: "opencode",
    program,
    configure(world, url) {
      const provider = { anthropic: { options: { baseURL: `${url}/v1` } } };
      world.write({ "~/.config/opencode/opencode.json": { provider, permission: "allow" } });
      for (const traffic of ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]) {
        world.env[`OPENCODE_DISABLE_${traffic}`] = "1";
      }
      Object.assign(world.env, { PWD: world.project, npm_config_offline: "true" });
    },
    print: ["run", "--pure", "--title", "bench", "-m", `anthropic/${MODEL}`],
    shell: (command) => call("bash", { command, description: "run" }),
    read: (filePath) => call("read", { filePath }),
  };
}

function pi(program: string, nodeDirectory: string): Contender {
  const model = ["--provider", "anthropic", "--model", MODEL];
  return {
    name: "pi",
    program,
    needsNode: true,
    configure(world, url) {
      world.write({ "~/.pi/agent/models.json": { providers: { anthropic: { baseUrl: url } } } });
      Object.assign(world.env, { PI_OFFLINE: "1", PATH: `${nodeDirectory}:/usr/local/bin:/usr/bin:/bin` });
    },
    print: [...model, "-p"],
    terminal: model,
    shell: (command) => call("bash", { command }),
    read: (path) => call("read", { path }),
  };
}

/** The peers that `npm install` has put in `directory`. */
export function installedPeers(directory: string): Contender[] {
  const installed = (path: string): string => resolve(directory, "node_modules", path);
  const peers = [
    claudeLike("Claude Code", installed("@anthropic-ai/claude-code-linux-x64/claude")),
    codex(installed("@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex")),
    opencode(installed("opencode-linux-x64/bin/opencode")),
    pi(installed(".bin/pi"), installed("node/bin")),
  ].filter(({ program }) => existsSync(program));
  if (peers.length === 0) throw new Error(`No peer is installed in ${directory}. See docs/benchmarks.md.`);
  return peers;
}
