// Compiles bfs and ugrep. The result is cached under a hash of this file and the sources, so any edit here rebuilds.
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { SHARED_CACHE } from "./paths.ts";
import { BuildError, run } from "./run.ts";
import { debianMirrors, fetchArchive, SOURCES } from "./sources.ts";

const MAKE = ["make", `-j${availableParallelism()}`];
const GLIBC_FIX = join(import.meta.dirname, "static-glibc.c");

/** The directory that holds `bfs`, `ugrep` and their licences, compiled now if no earlier build left them. */
export async function nativePrograms(): Promise<string> {
  const texts = [import.meta.filename, GLIBC_FIX].map((path) => readFileSync(path, "utf8"));
  const recipe = Bun.hash(JSON.stringify([texts, SOURCES])).toString(16);
  const directory = join(SHARED_CACHE, `programs-${recipe}`);
  if (existsSync(directory)) return directory;

  const missing = ["cc", "c++", "make", "tar"].filter((tool) => !Bun.which(tool));
  if (missing.length > 0) {
    throw new BuildError(`Building bfs and ugrep needs ${missing.join(", ")}. On Debian: apt-get install g++ make`);
  }
  console.error(`Compiling bfs and ugrep into ${SHARED_CACHE}. This happens once.`);
  mkdirSync(SHARED_CACHE, { recursive: true });
  // Not under the cache: configure scripts fail in a path with spaces, which a home directory may have.
  const work = mkdtempSync(join(tmpdir(), "rein-build-"));
  const staging = mkdtempSync(`${directory}.`);
  try {
    await unpackSources(work);
    const linkFlags = await staticLinkFlags(work);
    await Promise.all([buildBfs(join(work, "bfs"), linkFlags), buildPcre2(join(work, "pcre2"))]);
    await buildUgrep(join(work, "ugrep"), linkFlags);
    for (const [name, path] of Object.entries(PRODUCTS)) copyFileSync(join(work, path), join(staging, name));
    // A build in another checkout may have finished first, with the same result.
    if (!existsSync(directory)) renameSync(staging, directory);
  } finally {
    for (const leftover of [work, staging]) rmSync(leftover, { recursive: true, force: true });
  }
  return directory;
}

const PRODUCTS = {
  bfs: "bfs/bin/bfs",
  ugrep: "ugrep/ugrep",
  "bfs.license": "bfs/LICENSE",
  "ugrep.license": "ugrep/LICENSE.txt",
  "pcre2.license": "pcre2/LICENCE.md",
};

async function unpackSources(work: string): Promise<void> {
  const mirrors = await debianMirrors();
  for (const [name, source] of Object.entries(SOURCES)) {
    const archive = await fetchArchive(source, mirrors, join(SHARED_CACHE, "sources"));
    mkdirSync(join(work, name));
    await run(["tar", "-xzf", archive, "--strip-components=1", "--no-same-owner"], join(work, name));
  }
}

async function staticLinkFlags(work: string): Promise<string> {
  const libc = await run(["cc", "-print-file-name=libc.a"], "/");
  if (libc.startsWith("/")) {
    await run(["cc", "-c", GLIBC_FIX, "-o", "static-glibc.o"], work);
    return `-s -static -Wl,--wrap=__libc_dlopen_mode,${work}/static-glibc.o`;
  }
  console.error("No static C library was found, so bfs and ugrep will need a glibc as new as this machine's.");
  return "-s -static-libstdc++ -static-libgcc";
}

async function buildBfs(directory: string, linkFlags: string): Promise<void> {
  const without = ["libacl", "libcap", "libselinux", "liburing", "oniguruma"].map((name) => `--without-${name}`);
  await run(["./configure", "--enable-release", ...without, `EXTRA_LDFLAGS=${linkFlags}`], directory);
  await run(MAKE, directory);
}

async function buildPcre2(directory: string): Promise<void> {
  await run(["./configure", "--disable-shared", "--enable-jit"], directory);
  await run([...MAKE, "libpcre2-8.la"], directory);
}

const UGREP_FEATURES =
  "AVX2 PCRE2 MMAP STATVFS SYS_STATVFS_H STRUCT_DIRENT_D_TYPE STRUCT_DIRENT_D_INO STAT_ST_ATIM STAT_ST_MTIM STAT_ST_CTIM";

/** Debian's archive has no configure script. AVX2 code is kept to its own files and chosen at run time. */
const UGREP_MAKEFILE = `
CXXFLAGS = -O2 -std=gnu++11 -pthread -Iinclude -I../pcre2/src -DWITH_NO_INDENT -DWITH_NO_CODEGEN
CXXFLAGS += -DPLATFORM='"x86_64-pc-linux-gnu"' -DGREP_PATH='"/usr/share/ugrep/patterns"'
CXXFLAGS += $(addprefix -DHAVE_,${UGREP_FEATURES})
%_avx2.o: CXXFLAGS += -mavx2
ugrep: $(patsubst %.cpp,%.o,$(filter-out %-indexer.cpp,$(wildcard src/*.cpp lib/*.cpp)))
\t$(CXX) -pthread $(LDFLAGS) -o $@ $^ ../pcre2/.libs/libpcre2-8.a
`;

async function buildUgrep(directory: string, linkFlags: string): Promise<void> {
  await Bun.write(join(directory, "Makefile"), UGREP_MAKEFILE);
  await run([...MAKE, "CXX=c++", `LDFLAGS=${linkFlags}`], directory);
}
