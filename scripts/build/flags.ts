/** Machine code starts sooner than bytecode, and its executable is far smaller. */
const AHEAD_OF_TIME = ["--aot", "--no-compile-function-source", "--trim-locales=en"];

export const COMPILE_FLAGS: string[] = [
  "--compile",
  "--minify",
  "--format=esm",
  // Without splitting, code behind an import() that is never reached still costs start-up time.
  "--splitting",
  // A project's .env and bunfig.toml must not reach into rein: the latter could run code.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
  // Bytecode builds in a tenth of the time, which suits a loop of edits and tests.
  ...(process.env.REIN_QUICK_BUILD ? ["--bytecode"] : AHEAD_OF_TIME),
];
