// process.execve would leave SIGPIPE ignored, close the descriptors behind `<(...)` and corrupt non-UTF-8 arguments.
import { ptr } from "bun:ffi";
import { cacheEntry } from "./cache.ts";
import type { SearchProgram } from "./embedded.ts";
import { cString, libc } from "./libc.ts";

const F_SETFD = 2;
const O_RDONLY_CLOEXEC = 0o2000000;
const SIG_DFL = 0;
const SIGPIPE = 13;
const SIGXFSZ = 25;
/** The kernel allows no longer command line. */
const MAX_COMMAND_LINE_BYTES = 6 * 1024 * 1024;
const CANNOT_EXECUTE = 126;

/** Replaces this process with the program, handing it our command line minus the first `skip` words. */
export async function become(name: SearchProgram, skip: number): Promise<never> {
  keepInheritedDescriptors();
  const words = [name, ...commandLine().slice(skip)];
  const entry = cacheEntry(name);
  if (entry?.intact) execute(entry.path, words);

  const { cachedProgram, programInMemory } = await import("./extract.ts");
  execute(cachedProgram(name) ?? `/proc/self/fd/${programInMemory(name)}`, words);
  libc.perror(cString(`rein: cannot run its embedded ${name}. Set REIN_HOME to a directory that allows programs`));
  process.exit(CANNOT_EXECUTE);
}

/** Returns only if it failed. */
function execute(path: string, words: string[]): void {
  // Bun ignores these two, and an ignored signal stays ignored across exec.
  libc.signal(SIGPIPE, SIG_DFL);
  libc.signal(SIGXFSZ, SIG_DFL);
  libc.execv(cString(path), argumentVector(words));
}

/** Bun marks every descriptor close-on-exec as it starts. Its own are the `anon_inode:` ones. */
function keepInheritedDescriptors(): void {
  const target = Buffer.alloc("anon_inode:".length);
  for (const descriptor of new Bun.Glob("*").scanSync({ cwd: "/proc/self/fd", onlyFiles: false })) {
    const length = libc.readlink(cString(`/proc/self/fd/${descriptor}`), target, target.length);
    if (target.toString("latin1", 0, length) !== "anon_inode:") libc.fcntl(Number(descriptor), F_SETFD, 0);
  }
}

/** Latin-1 maps bytes to characters one to one, so arguments in any encoding come through unchanged. */
function commandLine(): string[] {
  const bytes = Buffer.allocUnsafe(MAX_COMMAND_LINE_BYTES);
  const length = libc.read(libc.open(cString("/proc/self/cmdline"), O_RDONLY_CLOEXEC), bytes, bytes.length);
  if (length <= 0) {
    console.error("rein: cannot read /proc/self/cmdline. Mount /proc to use the embedded search programs.");
    process.exit(CANNOT_EXECUTE);
  }
  return bytes.toString("latin1", 0, length - 1).split("\0");
}

/** A C `argv`. The strings follow the pointers in one buffer, so the collector cannot free them early. */
function argumentVector(words: string[]): Buffer {
  const text = `${words.join("\0")}\0`;
  let offset = (words.length + 1) * 8;
  const vector = Buffer.from(new ArrayBuffer(offset + text.length));
  vector.write(text, offset, "latin1");
  for (const [index, word] of words.entries()) {
    vector.writeBigUInt64LE(BigInt(ptr(vector, offset)), index * 8);
    offset += word.length + 1;
  }
  return vector;
}
