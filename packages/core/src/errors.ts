/** A failure that a person can act on. The message gives the cause and the next step, and is shown alone. */
export class UserError extends Error {}

/** A failed tool call. The message is the result that the model sees. */
export class ToolError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT` of a failed system call. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
