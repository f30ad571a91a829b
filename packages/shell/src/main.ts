// The executable's entry. Every run pays for what is imported statically here, so nothing else is.
import { version } from "../../../package.json";

const calledAs = process.argv0.slice(process.argv0.lastIndexOf("/") + 1);
const args = process.argv.slice(2);

if (calledAs === "rg" || calledAs === "bfs" || calledAs === "ugrep") {
  await (await import("@rein/search/become")).become(calledAs, 1);
} else if (args[0] === "--ripgrep") {
  await (await import("@rein/search/become")).become("rg", 2);
} else if (args.length === 1 && (args[0] === "--version" || args[0] === "-v")) {
  console.log(`${version} (rein)`);
} else {
  // If our parent ignores this signal we inherit that, and the kernel would discard every child's exit status.
  process.on("SIGCHLD", () => {});
  (await import("./crash.ts")).exitOnCrash();
  const { runCli } = await import("./cli.ts");
  await runCli(args);
}
