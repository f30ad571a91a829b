import {
  type Awaitable,
  abortable,
  ModelError,
  type ModelEvent,
  type ModelInfo,
  type ModelRequest,
  messageOf,
  type Reply,
  UserError,
} from "@rein/core";
import type { Limits } from "@rein/settings";
import { costOf } from "./cost.ts";
import type { Failure } from "./failure.ts";
import type { ModelFacts } from "./provider.ts";
import { ReplyBuilder, runawayReply } from "./reply.ts";
import type { Site } from "./sites.ts";

export interface Target {
  site: Site;
  facts: ModelFacts;
  model: ModelInfo;
}

interface Plan {
  first: Awaitable<Target>;
  /** Used up as they are tried. */
  fallbacks: { name: string; beside?: ModelInfo }[];
  lookUp(name: string, beside?: ModelInfo): Promise<Target>;
  limits: Limits;
}

const CHARS_PER_TOKEN = 4;

/** Tools run only on a finished reply, so sending a request again never runs one twice. */
export async function* streamWithRetries(
  request: ModelRequest,
  plan: Plan,
  signal: AbortSignal,
): AsyncGenerator<ModelEvent, Reply> {
  const { limits } = plan;
  let target = await plan.first;
  let failures = 0;
  let renewed = false;
  for (let attempt = 1; ; attempt++) {
    const { site, facts, model } = target;
    if (facts.truncates) checkRoom(request, model, 0);
    site.connection ??= await site.definition.connect(site.context);
    const { connection } = site;
    const builder = new ReplyBuilder();
    let requestId: string | undefined;
    let thrown: unknown;
    try {
      const begun = await abortable(connection.send({ ...request, model }, facts, signal), signal);
      site.reached = true;
      requestId = begun.requestId;
      for await (const event of begun.events) {
        if (signal.aborted) break;
        builder.add(event);
        if (builder.size > limits.replyMaxChars) throw runawayReply(limits.replyMaxChars);
        yield { type: "stream", event };
      }
    } catch (error) {
      thrown = error;
    }

    const message = builder.finished ? builder.message : signal.aborted ? builder.interrupted() : undefined;
    if (message) {
      const { malformedCalls } = builder;
      return { message, model, costUSD: costOf(message.usage, facts), requestId, malformedCalls };
    }
    signal.throwIfAborted();
    if (thrown instanceof UserError) throw thrown;

    let { error, transient, retryAfterMs } = await diagnoseAttempt(thrown, target);
    failures++;
    let delayMs = retryAfterMs ?? backoff(failures, limits);
    const exhausted = failures > limits.maxRetries || delayMs > limits.maxRetryAfterMs;
    const givesUp = !transient || exhausted;
    const next =
      suitsFallback(error) && (givesUp || failures >= limits.failuresBeforeFallback)
        ? await takeFallback(plan, target, request)
        : undefined;
    if (next) {
      error = withNote(error, `Switching to ${next.model.id}.`);
      [target, failures, delayMs] = [next, 0, 0];
    } else if (error.kind === "authentication_failed" && error.status && connection.renewCredentials && !renewed) {
      connection.renewCredentials();
      [renewed, delayMs] = [true, 0];
    } else if (givesUp) {
      const asked = transient && delayMs > limits.maxRetryAfterMs;
      throw asked ? withNote(error, `The server asks for a wait of ${Math.ceil(delayMs / 60_000)} min.`) : error;
    }
    yield { type: "retry", attempt, maxRetries: limits.maxRetries + attempt - failures, delayMs, error };
    await pause(delayMs, signal);
  }
}

async function diagnoseAttempt(thrown: unknown, { site, facts }: Target): Promise<Failure> {
  const { diagnose } = await import("./failure.ts");
  const cause = thrown ?? new Error("the stream ended early");
  const failure = diagnose(cause, { site, model: facts.wireName, reached: site.reached === true });
  if (failure.error.status) site.reached = true;
  return failure;
}

function suitsFallback({ kind }: ModelError): boolean {
  return kind === "overloaded" || kind === "server_error" || kind === "model_not_found";
}

/** The next fallback that is another model, and has room for the request. */
async function takeFallback(plan: Plan, failed: Target, request: ModelRequest): Promise<Target | undefined> {
  for (let next = plan.fallbacks.shift(); next; next = plan.fallbacks.shift()) {
    try {
      const target = await plan.lookUp(next.name, next.beside);
      if (target.model.id === failed.model.id) continue;
      // The request was sized for its own model.
      const { contextWindow, maxOutputTokens } = target.model;
      if (contextWindow < request.model.contextWindow) checkRoom(request, target.model, maxOutputTokens);
      return target;
    } catch (error) {
      failed.site.context.options.onWarning?.(`Skipped the fallback model ${next.name}. ${messageOf(error)}`);
    }
  }
  return undefined;
}

/** Refuses, as most servers would, a request that leaves less than `spare` tokens of the window. */
function checkRoom({ system, tools, messages }: ModelRequest, { id, contextWindow }: ModelInfo, spare: number): void {
  const text = JSON.stringify([system, tools, messages], (_, part) => (part?.type === "base64" ? undefined : part));
  if (text.length / CHARS_PER_TOKEN + spare <= contextWindow) return;
  const message = `The request does not fit the ${contextWindow} tokens of ${id}. Shorten it, or use a larger window.`;
  throw new ModelError(message, { kind: "invalid_request", fault: "too_long" });
}

function withNote(error: ModelError, note: string): ModelError {
  return new ModelError(`${error.message} ${note}`, error);
}

function backoff(failures: number, limits: Limits): number {
  const delay = Math.min(limits.retryDelayMs * 2 ** (failures - 1), limits.maxRetryDelayMs);
  return Math.round(delay * (1 - Math.random() / 4));
}

async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const timer = setTimeout(resolve, milliseconds);
  await abortable(promise, signal).finally(() => clearTimeout(timer));
}
