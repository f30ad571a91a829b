import * as z from "zod";
import { lazy } from "./awaitable.ts";
import { PERMISSION_MODES, type PermissionAnswer } from "./permissions.ts";

/** An answer to a permission question, as a hook or a client gives it. */
export const permissionAnswerSchema: () => z.ZodType<PermissionAnswer> = lazy(() => {
  const absent = <Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> =>
    schema.nullish().transform((value) => value ?? undefined);
  const destination = z
    .enum(["userSettings", "projectSettings", "localSettings", "session", "cliArg"])
    .default("session");
  const update = z.discriminatedUnion("type", [
    z.object({
      type: z.enum(["addRules", "replaceRules", "removeRules"]),
      behavior: z.enum(["allow", "ask", "deny"]),
      rules: z.array(z.object({ toolName: z.string(), ruleContent: absent(z.string()) })),
      destination,
    }),
    z.object({ type: z.literal("setMode"), mode: z.enum(PERMISSION_MODES), destination }),
    z.object({ type: z.enum(["addDirectories", "removeDirectories"]), directories: z.array(z.string()), destination }),
  ]);
  return z.discriminatedUnion("behavior", [
    z.object({
      behavior: z.literal("allow"),
      updatedInput: absent(z.record(z.string(), z.unknown())),
      updatedPermissions: absent(z.array(update)),
    }),
    z.object({ behavior: z.literal("deny"), message: absent(z.string()), interrupt: absent(z.boolean()) }),
  ]);
});
