import { reject } from "./api-error.ts";
import { type CacheControl, eachBlock, isThinking, type RequestBody } from "./messages.ts";
import { type ModelRules, rulesFor } from "./model-rules.ts";
import { checkBlocks, checkFields } from "./validate-blocks.ts";
import { checkHistory } from "./validate-history.ts";
import { checkImages } from "./validate-images.ts";

const BODY_FIELDS = `model max_tokens messages system tools tool_choice thinking output_config cache_control stream
  stop_sequences metadata temperature top_p top_k service_tier speed container context_management mcp_servers
  inference_geo billing_policy compaction diagnostics fallback_credit_token fallbacks output_format resumption
  server_timeout_minutes thread`.split(/\s+/);
const TOOL_FIELDS = `name type description input_schema cache_control defer_loading strict input_examples
  allowed_callers eager_input_streaming`.split(/\s+/);
const EFFORTS = ["low", "medium", "high", "xhigh", "max"];
const BINDING_BETA = "thinking-binding-controls-2026-08-01";

export interface ValidationContext {
  betas: string[];
  /** The request resends a reply that stopped with `pause_turn`. */
  resumesPause: boolean;
}

/** Throws a `Rejection` for the first thing in the request that the Messages API would refuse. */
export async function validate(body: RequestBody, context: ValidationContext): Promise<void> {
  checkFields(body, BODY_FIELDS, "");
  if (typeof body.model !== "string" || !body.model) reject("model: Field required");
  if (!Array.isArray(body.messages) || !body.messages.length) reject("messages: at least one message is required");
  const rules = rulesFor(body.model);
  checkParameters(body, rules);
  checkThinking(body, rules, context.betas);
  checkTools(body, rules);
  checkBlocks(body, context.betas);
  checkHistory(body, rules, context.resumesPause);
  checkBreakpoints(body);
  await checkImages(body);
}

export function parseJson(raw: string): RequestBody {
  const rejectLoneSurrogate = (key: string, value: unknown): unknown => {
    if (key.isWellFormed() && (typeof value !== "string" || value.isWellFormed())) return value;
    throw new Error("no low surrogate in string");
  };
  try {
    // A reviver is slow, and a lone surrogate can only arrive as an escape.
    return JSON.parse(raw, /\\ud[89a-f]/i.test(raw) ? rejectLoneSurrogate : undefined);
  } catch (error) {
    reject(`The request body is not valid JSON: ${(error as Error).message}`);
  }
}

function checkParameters(body: RequestBody, rules: ModelRules): void {
  if (!Number.isInteger(body.max_tokens) || body.max_tokens < 1) reject("max_tokens: Field required");
  if (body.max_tokens > rules.maxOutputTokens) {
    reject(
      `max_tokens: ${body.max_tokens} > ${rules.maxOutputTokens}, which is the maximum allowed number of output tokens for ${body.model}`,
    );
  }
  for (const name of ["temperature", "top_p", "top_k"]) {
    const isDefault = body[name] === undefined || (name === "temperature" && body[name] === 1);
    if (!rules.sampling && !isDefault) reject(`\`${name}\` is not supported on this model.`);
  }
  const effort = body.output_config?.effort;
  if (effort && !EFFORTS.includes(effort)) reject(`output_config.effort: Input should be one of ${EFFORTS.join(", ")}`);
}

function checkThinking({ thinking, max_tokens, output_config }: RequestBody, rules: ModelRules, betas: string[]): void {
  if (!thinking) return;
  if (!rules.thinkingTypes.includes(thinking.type)) {
    reject(`"thinking.type.${thinking.type}" is not supported for this model.`);
  }
  if (thinking.block_binding && !betas.includes(BINDING_BETA)) {
    reject("thinking.block_binding: Extra inputs are not permitted");
  }
  if (thinking.type === "between_tools" && ["xhigh", "max"].includes(output_config?.effort ?? "")) {
    reject('"thinking.type.between_tools" is not supported above high effort.');
  }
  if (thinking.type !== "enabled") return;
  const budget = thinking.budget_tokens ?? 0;
  if (budget < 1024) reject("thinking.enabled.budget_tokens: Input should be greater than or equal to 1024");
  if (budget >= max_tokens) reject("`max_tokens` must be greater than `thinking.budget_tokens`.");
}

function checkTools({ tools = [], tool_choice }: RequestBody, rules: ModelRules): void {
  for (const [index, tool] of tools.entries()) {
    if (tool.type && tool.type !== "custom") continue;
    const path = `tools.${index}.custom`;
    checkFields(tool, TOOL_FIELDS, `${path}.`);
    if (!/^[a-zA-Z0-9_-]{1,64}$/.test(tool.name ?? "")) {
      reject(`${path}.name: String should match pattern '^[a-zA-Z0-9_-]{1,64}$'`);
    }
    const schema = tool.input_schema ?? reject(`${path}.input_schema: Field required`);
    if (schema.oneOf || schema.allOf || schema.anyOf) {
      reject(`${path}.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level`);
    }
    if (schema.type !== "object") reject(`${path}.input_schema.type: Input should be 'object'`);
    if (tool.defer_loading && tool.cache_control) reject(`${path}: cache_control cannot be set on a deferred tool`);
  }
  const names = new Set(tools.map((tool) => tool.name));
  if (names.size < tools.length) reject("tools: Tool names must be unique.");
  if (tools.length && tools.every((tool) => tool.defer_loading)) {
    reject("At least one tool must have defer_loading=false. All tools cannot be deferred.");
  }
  if (!rules.forcedToolChoice && (tool_choice?.type === "any" || tool_choice?.type === "tool")) {
    reject(`tool_choice: type "${tool_choice.type}" is not supported for this model.`);
  }
  if (tool_choice?.name && !names.has(tool_choice.name))
    reject(`Tool '${tool_choice.name}' not found in provided tools`);
}

function checkBreakpoints(body: RequestBody): void {
  const marks: CacheControl[] = (body.tools ?? []).flatMap((tool) => tool.cache_control ?? []);
  for (const [block, path] of eachBlock(body)) {
    if (!block.cache_control) continue;
    if (isThinking(block)) reject(`${path}.${block.type}.cache_control: Extra inputs are not permitted`);
    marks.push(block.cache_control);
  }
  if (body.cache_control) marks.push(body.cache_control);
  if (marks.length > 4) reject(`A maximum of 4 blocks with cache_control may be provided. Found ${marks.length}.`);
  for (const [index, { type, ttl = "5m" }] of marks.entries()) {
    if (type !== "ephemeral") reject("cache_control.type: Input should be 'ephemeral'");
    if (ttl !== "5m" && ttl !== "1h") reject("cache_control.ephemeral.ttl: Input should be '5m' or '1h'");
    if (ttl === "1h" && index > 0 && marks[index - 1]?.ttl !== "1h") {
      reject("a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block.");
    }
  }
}
