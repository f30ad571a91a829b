import { type Secrets, ToolError } from "@rein/core";
import { type Hide, hideKnownFormats } from "./formats.ts";

const MASK = /\[\[secret:[a-z-]+:[\da-f]{12}\]\]/g;
/** Shorter values are stand-ins such as `ollama`, and would mask ordinary words. */
const SHORTEST_CREDENTIAL = 16;

/**
 * A mask is named after its value and nothing is stored, so the file that holds a secret is the only place from which
 * it can be put back. That holds after a resume too.
 */
export function createSecrets(source: { enabled(): boolean; credentials(): readonly string[] }): Secrets {
  function hideAll(text: string, hide: Hide): string {
    let hidden = text;
    for (const value of source.credentials()) {
      if (value.length >= SHORTEST_CREDENTIAL && hidden.includes(value)) {
        hidden = hidden.replaceAll(value, hide("credential", value));
      }
    }
    return hideKnownFormats(hidden, hide);
  }

  const holdsMask = (text: string): boolean => text.search(MASK) >= 0;

  return {
    mask: (text) => (source.enabled() ? hideAll(text, maskOf) : text),
    holdsMask,
    // Even with masking off: the conversation may hold masks from before.
    restore(text, original) {
      if (!holdsMask(text)) return text;
      const values = new Map<string, string>();
      const remember: Hide = (kind, value) => {
        values.set(idOf(value), value);
        return maskOf(kind, value);
      };
      hideAll(original, remember);
      // A line of a certificate is masked when it is shown without the markers.
      if (original.includes("-----")) hideKnownFormats(original.replaceAll("-----", ""), remember);
      return text.replace(MASK, (mask) => {
        const value = values.get(mask.slice(-14, -2));
        if (value !== undefined) return value;
        if (original.includes(mask)) return mask;
        throw new ToolError(
          `${mask} stands for a secret that this file does not hold, so nothing was written. A mask can only stay in the file that it came from. Refer to the secret by a variable, or copy it with a command that does not spell it out.`,
        );
      });
    },
  };
}

function idOf(value: string): string {
  return new Bun.SHA256().update(value).digest("hex").slice(0, 12);
}

function maskOf(kind: string, value: string): string {
  return `[[secret:${kind}:${idOf(value)}]]`;
}
