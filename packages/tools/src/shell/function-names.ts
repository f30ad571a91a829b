/** Words through which a command can reach functions that it does not name. */
const INDIRECT = ["source", "eval", "declare", "typeset", "compgen", "functions"];
/** A command whose name is `.`, or is computed. */
const INDIRECT_CALL = /(?:^|[\n;&|(`]|\{ |\b(?:if|then|else|do|while|until|time) )[ \t]*(?:\. |[\w"-]{0,80}\$)/;

function wordsOf(text: string): string[] {
  return text.split(/[\s;&|()<>`'"=\\]+/);
}

/** A test for whether a command might call one of the user's functions. It errs towards yes. */
export function functionDetector(functionNames: string[], aliasLines: string[]): (command: string) => boolean {
  if (functionNames.length === 0) return () => false;
  const triggers = new Set([...functionNames, ...INDIRECT]);
  const mayCall = (text: string): boolean =>
    INDIRECT_CALL.test(text) || wordsOf(text).some((word) => triggers.has(word));
  const aliases = aliasLines.map((line) => /^alias (?:-- )?'?(.+?)'?='?(.*)/.exec(line) ?? []);
  for (let known = 0; known < triggers.size; ) {
    known = triggers.size;
    for (const [, name, text] of aliases) if (name && text && mayCall(text)) triggers.add(name);
  }
  return mayCall;
}
