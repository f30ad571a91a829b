import * as z from "zod";

export const sandboxKeys = {
  sandbox: z
    .looseObject({
      enabled: z.boolean().optional().describe("Run Bash in the sandbox."),
      autoAllowBashIfSandboxed: z.boolean().optional().describe("Sandboxed commands run unasked; on by default."),
      excludedCommands: z.array(z.string()).optional().describe("Command patterns that run outside the sandbox."),
      allowUnsandboxedCommands: z.boolean().optional().describe("`false` refuses every request to leave the sandbox."),
      filesystem: z
        .looseObject({
          allowWrite: z.array(z.string()).optional().describe("More paths that commands can write."),
          denyWrite: z.array(z.string()).optional().describe("Paths that commands cannot write."),
          allowRead: z.array(z.string()).optional().describe("Exceptions to `denyRead`."),
          denyRead: z.array(z.string()).optional().describe("Paths that commands cannot read."),
        })
        .optional()
        .describe("File access."),
      network: z
        .looseObject({
          allowedDomains: z.array(z.string()).optional().describe("Hosts that commands can reach."),
          deniedDomains: z.array(z.string()).optional().describe("Hosts that commands cannot reach."),
          allowAllUnixSockets: z.boolean().optional().describe("Let commands use Unix sockets."),
        })
        .optional()
        .describe("Network access."),
    })
    .optional()
    .describe("Confinement of shell commands."),
};
