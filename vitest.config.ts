import { existsSync, readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vitest/config";

// Bun loads it for the workers, but not for this process, which runs the build.
if (existsSync(".env")) process.loadEnvFile();

/** Vite drops import attributes, so the extension stands in for them. Keep in step with scripts/assets.d.ts. */
const assetImports: Plugin = {
  name: "asset-imports",
  enforce: "pre",
  load(path: string): string | undefined {
    if (/\.(md|txt|sh|bash|zsh)$/.test(path)) return `export default ${JSON.stringify(readFileSync(path, "utf8"))};`;
    if (/(\.bin|\/apply-seccomp)$/.test(path)) return `export default ${JSON.stringify(path)};`;
    return undefined;
  },
};

export default defineConfig({
  plugins: [assetImports],
  test: {
    // Tests wait for conditions, so long limits cost nothing on a quiet machine and save a loaded one.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["{packages,scripts}/**/*.test.ts"],
          globalSetup: "scripts/build/before-unit-tests.ts",
        },
      },
      {
        extends: true,
        test: {
          name: "end-to-end",
          include: ["test/**/*.test.ts"],
          exclude: ["**/fixtures/**", "**/node_modules/**"],
          globalSetup: "scripts/build/before-end-to-end-tests.ts",
        },
      },
    ],
  },
});
