import type { Agent } from "@rein/agent/agent";
import type { Host } from "@rein/agent/options";
import { type JsonObject, messageOf, noUsage, TurnEnd, type TurnResult, UserError } from "@rein/core";
import { type Config, isSwitchedOn } from "@rein/settings";
import * as z from "zod";
import { configFromFlags } from "../config-flags.ts";
import { exitAfterClosing, exitOnSignals } from "../exit.ts";
import { complain } from "../output.ts";
import { createHeadlessAgent } from "../print/headless-agent.ts";
import { isFailure, resultMessage } from "../print/result-message.ts";
import { streamListener } from "../print/stream-messages.ts";
import { stamped, systemMessage, writeJson } from "../print/wire.ts";
import type { RunFlags } from "../run-flags.ts";
import type { Channel } from "./channel.ts";
import { type Control, sessionControls } from "./controls.ts";
import {
  addClientHooks,
  addInProcessServers,
  type Initialize,
  initializeResponse,
  withInitialize,
} from "./initialize.ts";
import { type ControlRequest, jsonObject, parse } from "./input.ts";
import { bridgeServers, mcpControls } from "./mcp-controls.ts";
import { askClient } from "./permission-questions.ts";
import { PromptQueue } from "./prompt-queue.ts";

/** One agent, as a stream-json client drives it. */
export class StreamSession {
  readonly prompts: PromptQueue;
  private readonly controls: Record<string, Control>;
  private started: Promise<unknown> = Promise.resolve();
  private refusals: Promise<unknown> = Promise.resolve();
  private last?: TurnResult;
  private refusedInput = false;
  private silenced = false;
  private running = false;

  private constructor(
    private readonly agent: Agent,
    flags: RunFlags,
    initialize: Initialize | undefined,
  ) {
    this.prompts = new PromptQueue(agent, flags.replayUserMessages === true);
    this.controls = {
      ...sessionControls(agent, this.prompts, initialize?.perTaskStopAffordance === true),
      ...mcpControls(agent, initialize?.sdkMcpServers ?? []),
      initialize() {
        if (!initialize) throw new UserError("The session has already started. Send initialize as the first line.");
        return initializeResponse(initialize, agent);
      },
    };
    const print = streamListener(agent, flags, (message) =>
      writeJson(message.type === "result" ? { ...message, ...this.prompts.resultFields() } : message),
    );
    agent.subscribe((event, session) => {
      if (this.silenced) return;
      if (event.type === "turn_end" && !session.subagent) this.last = event.result;
      print(event, session);
      this.prompts.follow(event, session);
      if (event.type === "turn_start") void this.reportState();
    });
  }

  static async open(
    config: Config,
    given: RunFlags,
    channel: Channel,
    initialize?: Initialize,
  ): Promise<StreamSession> {
    const flags = initialize ? withInitialize(given, initialize) : given;
    const settled = initialize?.settings ? await configFromFlags(flags) : config;
    const agent = await createHeadlessAgent(settled, flags, clientHost(channel, initialize !== undefined));
    bridgeServers(agent.runtime.mcp, channel);
    if (initialize) {
      addClientHooks(initialize, agent, channel);
      await addInProcessServers(initialize, agent);
    }
    return new StreamSession(agent, flags, initialize);
  }

  /** Does not wait: start-up may ask the client things, whose answers have yet to be read. */
  start(): void {
    exitOnSignals(this.agent, () => {
      this.silenced = true;
    });
    process.once("SIGINT", () => void exitAfterClosing(this.agent, 130));
    this.started = this.agent.start().catch((error) => this.fail(error));
  }

  control(request: ControlRequest["request"]): unknown {
    const { subtype } = request;
    if (Object.hasOwn(this.controls, subtype)) return this.controls[subtype]?.(request);
    const known = Object.keys(this.controls).sort().join(", ");
    throw new UserError(`The control request "${subtype}" is not supported. These are: ${known}.`);
  }

  /** Answers an unusable line with a failed result, between turns, so that a client waiting for one goes on. */
  refuse(problem: string): void {
    const { agent } = this;
    complain(`rein: ${problem}`);
    this.refusedInput = true;
    const nothing = { text: "", stopReason: null, rounds: 0, toolCalls: 0, durationMs: 0, apiDurationMs: 0 };
    const result = { ...nothing, end: new TurnEnd("failed", problem), usage: noUsage(), denials: [] };
    this.refusals = this.refusals
      .then(() => agent.idle())
      .then(() => writeJson(stamped(resultMessage(result, agent), agent)));
  }

  /** The input has ended: finishes the work in hand, and exits. */
  async finish(): Promise<void> {
    if (!this.agent.busy) this.agent.runtime.mcp.stopWaiting();
    await Promise.all([this.started, this.refusals, this.agent.idle()]);
    if (this.silenced) return;
    const { last } = this;
    // An interrupt is what the client asked for, and no failure of the run.
    const failed = this.refusedInput || (last && isFailure(last) && last.end.reason !== "interrupted");
    await exitAfterClosing(this.agent, failed ? 1 : 0);
  }

  fail(error: unknown): Promise<never> {
    this.silenced = true;
    complain(`rein: ${messageOf(error)}`);
    return exitAfterClosing(this.agent, 1);
  }

  /** The TypeScript SDK asks for these, and keeps standard input open for background subagents until `idle`. */
  private async reportState(): Promise<void> {
    const { agent } = this;
    if (this.running || !isSwitchedOn(agent.runtime.config.env.CLAUDE_CODE_SDK_READS_SESSION_STATE)) return;
    const report = (state: "running" | "idle"): void => {
      this.running = state === "running";
      writeJson(stamped(systemMessage("session_state_changed", { state }), agent));
    };
    report("running");
    await agent.idle();
    report("idle");
  }
}

/** Only a client that sent `initialize` is known to answer requests that no flag asked for. */
function clientHost(channel: Channel, initialized: boolean): Host {
  const elicit: Host["elicit"] = async ({ server, message, mode, url, requestedSchema }, signal) => {
    const request: JsonObject = { mcp_server_name: server, message, mode, url, requested_schema: requestedSchema };
    const answer = z.object({ action: z.enum(["accept", "decline", "cancel"]), content: jsonObject.optional() });
    return channel
      .request({ subtype: "elicitation", ...request }, signal)
      .then((response) => parse(answer, response))
      .catch(() => ({ action: "cancel" }));
  };
  return {
    requestPermission: (question, signal) => askClient(channel, question, signal),
    elicit: initialized ? elicit : undefined,
  };
}
