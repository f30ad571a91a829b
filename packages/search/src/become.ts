// process.execve would leave SIGPIPE ignored, close the descriptors behind `<(...)` and corrupt non-UTF-8 arguments.
import { dlopen, ptr } from "bun:ffi";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { SearchProgram } from "./embedded.ts";
import { cachedProgram, programInMemory } from "./extract.ts";

const F_SETFD = 2;
const SIG_DFL = 0;
const SIGPIPE = 13;
const SIGXFSZ = 25;
const CANNOT_EXECUTE = 126;

const libc = dlopen("libc.so.6", {
  execv: { args: ["ptr", "ptr"], returns: "i32" },
  fcntl: { args: ["i32", "i32", "i32"], returns: "i32" },
  signal: { args: ["i32", "usize"], returns: "void" },
  perror: { args: ["ptr"], returns: "void" },
}).symbols;

/** Replaces this process with the program, handing it our command line minus the first `skip` words. */
export function become(name: SearchProgram, skip: number): never {
  keepInheritedDescriptors();
  const path = cachedProgram(name) ?? `/proc/self/fd/${programInMemory(name)}`;
  // Bun ignores these two, and an ignored signal stays ignored across exec.
  libc.signal(SIGPIPE, SIG_DFL);
  libc.signal(SIGXFSZ, SIG_DFL);

  // Latin-1 maps bytes to characters one to one, so arguments in any encoding come through unchanged.
  const words = [name, ...readFileSync("/proc/self/cmdline", "latin1").split("\0").slice(skip, -1)];
  libc.execv(Buffer.from(`${path}\0`), argumentVector(words));
  libc.perror(Buffer.from(`rein: cannot run its embedded ${name} from ${path}\0`));
  process.exit(CANNOT_EXECUTE);
}

/** Bun marks every descriptor close-on-exec as it starts. Its own are the `anon_inode:` ones. */
function keepInheritedDescriptors(): void {
  for (const descriptor of readdirSync("/proc/self/fd")) {
    try {
      if (!readlinkSync(`/proc/self/fd/${descriptor}`).startsWith("anon_inode:")) {
        libc.fcntl(Number(descriptor), F_SETFD, 0);
      }
    } catch {
      // The descriptor that listed the directory is closed by now.
    }
  }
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
