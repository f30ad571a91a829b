const COMMAND = /^\/([\p{L}\p{N}_:.-]+)(?:\s+(.*))?$/su;
/** `/tmp is full` is a prompt, not a command. */
const SYSTEM_FOLDER = /^(bin|boot|dev|etc|home|lib|mnt|opt|proc|root|sbin|srv|sys|tmp|usr|var)$/;

export function parseCommand(text: string): { name: string; args: string } | undefined {
  const [, name, args = ""] = COMMAND.exec(text.trim()) ?? [];
  return name && !SYSTEM_FOLDER.test(name) ? { name, args } : undefined;
}
