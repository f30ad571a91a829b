const COMMON = [
  "--compile",
  "--minify",
  "--format=esm",
  // Without splitting, code behind an import() that is never reached still costs start-up time.
  "--splitting",
  // A project's .env and bunfig.toml must not reach into rein: the latter could run code.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

/** Machine code starts sooner than bytecode, and its executable is far smaller. */
const AHEAD_OF_TIME = [...COMMON, "--aot", "--no-compile-function-source", "--trim-locales=en"];

/** Written by scripts/record-order.ts. Code that runs together is laid out together, so fewer pages are loaded. */
export const ORDER_FILES = { print: "scripts/build/order/print.txt", terminal: "scripts/build/order/terminal.txt" };

export const RECORDING_FLAGS: string[] = [...AHEAD_OF_TIME, "--aot-record-order"];

/** Bytecode builds in a tenth of the time, which suits a loop of edits and tests. */
export const COMPILE_FLAGS: string[] = process.env.REIN_QUICK_BUILD
  ? [...COMMON, "--bytecode"]
  : [...AHEAD_OF_TIME, `--aot-order=${Object.values(ORDER_FILES).join()}`];
