import { printable, UserError } from "@rein/core";
import type { Command } from "commander";
import { addConfigFlags, type ConfigFlags, configFromFlags } from "../config-flags.ts";
import { complain, writeLine } from "../output.ts";

export function register(program: Command): void {
  addConfigFlags(program.command("tokens"))
    .description("Compare each request's predicted and billed tokens, with its cost and cache misses")
    .argument("[session]", "an id, name or path; by default this directory's latest conversation")
    .option("--json", "print JSON")
    .action(showTokens);
}

async function showTokens(session: string | undefined, flags: ConfigFlags & { json?: boolean }): Promise<void> {
  const { findSession, latestSession, readTranscript } = await import("@rein/sessions/store");
  const { auditRequests, describeAudits } = await import("@rein/compaction/audit");
  const config = await configFromFlags(flags);
  const path = session ? findSession(config, session) : latestSession(config, { interactiveOnly: false });
  if (!path) {
    const missing = session
      ? `No conversation has the id or name "${session}".`
      : `There is no conversation in ${config.cwd}.`;
    throw new UserError(`${missing} Give the id, name or path of one.`);
  }
  const { entries, warnings } = readTranscript(path);
  const audits = auditRequests(entries);
  if (audits.length === 0) throw new UserError(`${path} holds no request made by rein. Pick another conversation.`);
  for (const warning of warnings) complain(warning);
  writeLine(flags.json ? JSON.stringify(audits, null, 2) : printable(describeAudits(audits)));
}
