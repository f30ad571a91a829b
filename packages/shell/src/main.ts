// The executable's entry. Every run pays for what is imported statically here, so nothing else is.
import { version } from "../../../package.json";

const args = process.argv.slice(2);

if (args.length === 1 && (args[0] === "--version" || args[0] === "-v")) {
  console.log(`${version} (rein)`);
} else {
  const { runCli } = await import("./cli.ts");
  await runCli(args);
}
