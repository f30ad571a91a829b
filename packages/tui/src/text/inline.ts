import { printable } from "@rein/core";
import { accent, bold, italic, muted, struck, underline } from "./style.ts";

// Stand-ins for marks that are code rather than emphasis, as in 2*3*4, src/*.ts and __init__.py.
// Printable text holds none of them.
const STAR = "\x01";
const UNDERSCORE = "\x02";
/** Stands in for a line break, after which the parser would look for the start of a block. */
const BREAK = "\x03";
const CODE_STARS = /(?<=\w)\*(?=\w)|(?<=\/)\*{1,2}(?=\/|\.\w)/g;

/** An entity such as `&#27;` decodes to a control character, so the parser's text is cleaned again. */
function restore(text: string): string {
  return printable(text.replaceAll(STAR, "*").replaceAll(UNDERSCORE, "_").replaceAll(BREAK, "\n"));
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

/** Styles one paragraph of printable Markdown, and keeps its line breaks. */
export function inline(text: string): string {
  if (!/[*_`~[\\&]/.test(text)) return text;
  const guarded = text
    .replace(CODE_STARS, (stars) => STAR.repeat(stars.length))
    .replaceAll("__", UNDERSCORE.repeat(2))
    .replaceAll("\n", ` ${BREAK} `);
  // The leading word keeps the text from being read as the start of a block.
  return Bun.markdown.render(`x ${guarded}`, RENDERERS, { noHtmlSpans: true }).slice(2).replaceAll(" \n ", "\n");
}
