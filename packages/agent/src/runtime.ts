import type { AgentEvent, Denial, Session } from "@rein/core";
import type { Config } from "@rein/settings";
import type { Feature } from "./feature.ts";
import { bookkeepingFeature } from "./features/bookkeeping.ts";
import { type CheckpointsFeature, checkpointsFeature } from "./features/checkpoints.ts";
import { type ContextFeature, contextFeature } from "./features/context.ts";
import { diagnosticsFeature } from "./features/diagnostics.ts";
import { type ExtensionsFeature, extensionsFeature } from "./features/extensions.ts";
import { type FilesFeature, filesFeature } from "./features/files.ts";
import { type HooksFeature, hooksFeature } from "./features/hooks.ts";
import { type McpFeature, mcpFeature } from "./features/mcp.ts";
import { type ModelsFeature, modelsFeature } from "./features/models.ts";
import { type PermissionsFeature, permissionsFeature } from "./features/permissions.ts";
import { planFeature } from "./features/plan.ts";
import { type PromptFeature, promptFeature } from "./features/prompt.ts";
import { type SandboxFeature, sandboxFeature } from "./features/sandbox.ts";
import { type SecretsFeature, secretsFeature } from "./features/secrets.ts";
import { sessionCommandsFeature } from "./features/session-commands.ts";
import { type ShellFeature, shellFeature } from "./features/shell.ts";
import { type StructuredOutputFeature, structuredOutputFeature } from "./features/structured-output.ts";
import { type SubagentsFeature, subagentsFeature } from "./features/subagents.ts";
import { todosFeature } from "./features/todos.ts";
import { webFeature } from "./features/web.ts";
import type { AgentOptions, Host } from "./options.ts";
import { Spending } from "./spending.ts";
import { TaskList } from "./task-list.ts";

export type Listener = (event: AgentEvent, session: Session) => void;

/** What the main conversation and its subagents share. A feature may use those above it while it is being built. */
export class Runtime {
  readonly features: Feature[] = [];
  readonly listeners = new Set<Listener>();
  readonly spending = new Spending();
  readonly tasks = new TaskList();
  /** Calls denied in any conversation since the main one last ended a turn. */
  readonly denials: Denial[] = [];
  /** The main conversation, once it has started. */
  main?: Session;

  readonly models: ModelsFeature;
  readonly secrets: SecretsFeature;
  readonly permissions: PermissionsFeature;
  readonly extensions: ExtensionsFeature;
  readonly hooks: HooksFeature;
  readonly prompt: PromptFeature;
  readonly checkpoints: CheckpointsFeature;
  readonly files: FilesFeature;
  readonly sandbox: SandboxFeature;
  readonly shell: ShellFeature;
  readonly subagents: SubagentsFeature;
  readonly mcp: McpFeature;
  readonly structuredOutput: StructuredOutputFeature;
  readonly context: ContextFeature;

  constructor(
    readonly config: Config,
    readonly options: AgentOptions,
    readonly host: Host,
  ) {
    this.models = this.add(modelsFeature);
    this.secrets = this.add(secretsFeature);
    this.permissions = this.add(permissionsFeature);
    this.extensions = this.add(extensionsFeature);
    this.hooks = this.add(hooksFeature);
    this.add(bookkeepingFeature);
    this.prompt = this.add(promptFeature);
    this.checkpoints = this.add(checkpointsFeature);
    this.files = this.add(filesFeature);
    this.sandbox = this.add(sandboxFeature);
    this.shell = this.add(shellFeature);
    this.add(todosFeature);
    this.add(webFeature);
    this.add(planFeature);
    this.subagents = this.add(subagentsFeature);
    this.mcp = this.add(mcpFeature);
    this.add(diagnosticsFeature);
    this.structuredOutput = this.add(structuredOutputFeature);
    this.context = this.add(contextFeature);
    this.add(sessionCommandsFeature);
  }

  /** Tells the person: now, or when the main conversation starts. */
  warn(text: string): void {
    if (this.main) this.main.emit({ type: "notice", level: "warning", text });
    else this.config.warnings.push(text);
  }

  /** Visits the features in order, waiting only for those that ask for it. */
  async each(visit: (feature: Feature) => unknown): Promise<void> {
    for (const feature of this.features) {
      const pending = visit(feature);
      if (pending instanceof Promise) await pending;
    }
  }

  private add<Made extends Feature>(create: (runtime: Runtime) => Made): Made {
    const feature = create(this);
    this.features.push(feature);
    return feature;
  }
}
