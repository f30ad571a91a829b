import { printable } from "@rein/core";
import { accent, bold, italic, muted, struck, underline } from "./style.ts";

// Stand-ins for marks that are code rather than emphasis, as in 2*3*4 and __init__.py. Printable text holds neither.
const STAR = "\x01";
const UNDERSCORE = "\x02";

/** An entity such as `&#27;` decodes to a control character, so the parser's text is cleaned again. */
function restore(text: string): string {
  return printable(text.replaceAll(STAR, "*").replaceAll(UNDERSCORE, "_"));
}

/** The address is always shown: a label must not hide where a link leads. */
function link(label: string, target: string): string {
  const address = restore(target);
  return Bun.stripANSI(label) === address ? underline(label) : `${label} ${muted(`(${underline(address)})`)}`;
}

const RENDERERS: Bun.markdown.RenderCallbacks = {
  text: restore,
  strong: bold,
  emphasis: italic,
  strikethrough: struck,
  codespan: accent,
  link: (label, { href }) => link(label, href),
  image: (label, { src }) => link(label, src),
};

/** Styles one line of printable Markdown. */
export function inline(line: string): string {
  if (!/[*_`~[\\&]/.test(line)) return line;
  const guarded = line.replace(/(?<=\w)\*(?=\w)/g, STAR).replaceAll("__", UNDERSCORE.repeat(2));
  // The leading word keeps the line from being read as the start of a block.
  return Bun.markdown.render(`x ${guarded}`, RENDERERS, { noHtmlSpans: true }).slice(2);
}
