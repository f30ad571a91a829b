import { htmlToMarkdown } from "@mdream/js";

export function markdownOf(html: string): string {
  // Inline images would crowd out the text.
  return htmlToMarkdown(html).replace(/\]\(data:[^)\s]*/g, "](");
}
