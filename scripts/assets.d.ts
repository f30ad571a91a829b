// Files that Bun embeds: `with { type: "text" }` gives the text, `with { type: "file" }` a path to read.
// bun-types declares *.txt. Keep in step with vitest.config.ts.

declare module "*.md" {
  const text: string;
  export default text;
}

declare module "*.sh" {
  const text: string;
  export default text;
}

declare module "*.bash" {
  const text: string;
  export default text;
}

declare module "*.zsh" {
  const text: string;
  export default text;
}

declare module "*.bin" {
  const path: string;
  export default path;
}

declare module "*/apply-seccomp" {
  const path: string;
  export default path;
}
