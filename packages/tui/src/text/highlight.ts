import { carryStyles } from "./layout.ts";
import { accent, blue, green, magenta, muted, plain, red, type Style, yellow } from "./style.ts";

/** The library's own types would bring the browser's globals into every package. */
interface Engine {
  getLanguage(name: string): unknown;
  registerLanguage(name: string, grammar: unknown): void;
  highlight(code: string, options: { language: string; ignoreIllegals: boolean }): { value: string };
}

/** By fence label or file extension. A grammar is loaded when it is first needed. */
const GRAMMARS: [names: string, load: () => unknown][] = [
  ["bash sh zsh shell console", () => require("highlight.js/lib/languages/bash")],
  ["c h", () => require("highlight.js/lib/languages/c")],
  ["cpp cc cxx hpp c++", () => require("highlight.js/lib/languages/cpp")],
  ["csharp cs", () => require("highlight.js/lib/languages/csharp")],
  ["css scss", () => require("highlight.js/lib/languages/css")],
  ["diff patch", () => require("highlight.js/lib/languages/diff")],
  ["dockerfile docker", () => require("highlight.js/lib/languages/dockerfile")],
  ["go golang", () => require("highlight.js/lib/languages/go")],
  ["ini toml", () => require("highlight.js/lib/languages/ini")],
  ["java", () => require("highlight.js/lib/languages/java")],
  ["javascript js jsx mjs cjs", () => require("highlight.js/lib/languages/javascript")],
  ["json jsonc jsonl", () => require("highlight.js/lib/languages/json")],
  ["kotlin kt kts", () => require("highlight.js/lib/languages/kotlin")],
  ["lua", () => require("highlight.js/lib/languages/lua")],
  ["makefile make mk", () => require("highlight.js/lib/languages/makefile")],
  ["php", () => require("highlight.js/lib/languages/php")],
  ["python py", () => require("highlight.js/lib/languages/python")],
  ["ruby rb", () => require("highlight.js/lib/languages/ruby")],
  ["rust rs", () => require("highlight.js/lib/languages/rust")],
  ["sql", () => require("highlight.js/lib/languages/sql")],
  ["swift", () => require("highlight.js/lib/languages/swift")],
  ["typescript ts tsx mts", () => require("highlight.js/lib/languages/typescript")],
  ["xml html svg vue", () => require("highlight.js/lib/languages/xml")],
  ["yaml yml", () => require("highlight.js/lib/languages/yaml")],
];

const SCOPES: [RegExp, Style][] = [
  [/^(comment|quote|meta|doctag)/, muted],
  [/^(keyword|selector-tag|template-tag)/, magenta],
  [/^(string|regexp|addition)/, green],
  [/^(number|literal|symbol|bullet)/, yellow],
  [/^(title|name|section|selector)/, blue],
  [/^(type|built_in|attr|variable)/, accent],
  [/^deletion/, red],
];
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

/** The lines of `code`, coloured if the language is known. */
export function highlight(code: string, label: string, maxChars: number): string[] {
  const [language, load] = GRAMMARS.find(([names]) => names.split(" ").includes(label.toLowerCase())) ?? [];
  if (!language || !load || code.length > maxChars) return code.split("\n");
  const engine: Engine = require("highlight.js/lib/core");
  if (!engine.getLanguage(language)) engine.registerLanguage(language, load());

  const styles: Style[] = [];
  const html = engine.highlight(code, { language, ignoreIllegals: true }).value;
  const painted = html.replace(/<span class="(?:hljs-)?([^"]*)">|<\/span>|([^<]+)/g, (_all, scope, text) => {
    if (text) return (styles.at(-1) ?? plain)(text.replace(/&[#\w]+;/g, (entity: string) => ENTITIES[entity]));
    if (scope === undefined) styles.pop();
    else styles.push(SCOPES.find(([pattern]) => pattern.test(scope))?.[1] ?? plain);
    return "";
  });
  return carryStyles(painted.split("\n"));
}
