import * as z from "zod";

const strings = (description: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).optional().describe(description);
const flag = (description: string): z.ZodOptional<z.ZodBoolean> => z.boolean().optional().describe(description);

const pathEntries = z.array(z.union([z.string(), z.looseObject({ path: z.string(), access: z.unknown().optional() })]));
const domainEntries = z.array(z.union([z.string(), z.looseObject({ domain: z.string() })]));

export const sandboxKeys = {
  sandbox: z
    .looseObject({
      enabled: flag("Run Bash in the sandbox."),
      failIfUnavailable: flag("Stop at start-up if the sandbox cannot start."),
      autoAllowBashIfSandboxed: flag("Sandboxed commands run unasked; on by default."),
      excludedCommands: strings("Command patterns that run outside the sandbox."),
      allowManagedExcludedCommandsOnly: flag("Managed only: ignore other files' `excludedCommands`."),
      allowUnsandboxedCommands: flag("`false` refuses every request to leave the sandbox."),
      enableWeakerNestedSandbox: flag("Share the host's /proc, for containers that cannot mount their own."),
      filesystem: z
        .looseObject({
          allowWrite: strings("More paths that commands can write."),
          denyWrite: strings("Paths that commands cannot write."),
          allowRead: strings("Exceptions to `denyRead`."),
          denyRead: strings("Paths that commands cannot read."),
          deny: pathEntries.optional().describe('Paths that commands cannot use; `access: "write"` leaves reading.'),
          allowManagedReadPathsOnly: flag("Managed only: ignore other files' `allowRead`."),
        })
        .optional()
        .describe("File access."),
      network: z
        .looseObject({
          allowedDomains: strings("Hosts that commands can reach."),
          deniedDomains: strings("Hosts that commands cannot reach."),
          deny: domainEntries.optional().describe("More hosts that commands cannot reach."),
          strictAllowlist: flag("Refuse other hosts without asking."),
          allowManagedDomainsOnly: flag("Managed only: ignore other files' allowed hosts, and never ask."),
          allowAllUnixSockets: flag("Let commands use Unix sockets."),
        })
        .optional()
        .describe("Network access."),
      credentials: z
        .looseObject({
          files: z
            .array(z.looseObject({ path: z.string() }))
            .optional()
            .describe("Files that commands cannot read."),
          envVars: z
            .array(z.looseObject({ name: z.string() }))
            .optional()
            .describe("Variables that commands do not get."),
        })
        .optional()
        .describe("Secrets to keep from commands."),
    })
    .optional()
    .describe("Confinement of shell commands."),
};
