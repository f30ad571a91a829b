import { NodeHtmlMarkdown } from "node-html-markdown";

export function markdownOf(html: string): string {
  const options = { ignore: ["script", "style", "noscript", "svg", "template"], maxConsecutiveNewlines: 2 };
  return NodeHtmlMarkdown.translate(html.replace(/^\s*<!doctype[^>]*>/i, ""), options);
}
