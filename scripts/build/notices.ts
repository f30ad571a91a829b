import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./paths.ts";
import { BuildError } from "./run.ts";

interface Notice {
  title: string;
  text: string;
}

const read = (...path: string[]): string => readFileSync(join(...path), "utf8").trim();

/** The text of `rein licenses`, from the files in the bundle and the directory of the compiled search programs. */
export function noticesText(bundled: string[], nativeDirectory: string): string {
  const notices = [...programNotices(nativeDirectory), ...packageNotices(bundled), ...commonLicenses()];
  const rule = "=".repeat(80);
  return notices.map(({ title, text }) => `${rule}\n${title}\n${rule}\n\n${text}`).join("\n\n");
}

/** The MIT licence under another holder's name, for programs that reach us without their licence file. */
function mitLicense(copyright: string): string {
  return read(ROOT, "LICENSE").replace(/^Copyright .*$/m, copyright);
}

function programNotices(nativeDirectory: string): Notice[] {
  const bunNotice = read(ROOT, "node_modules/bun-types/docs/project/license.mdx")
    .replace(/^---.*?---\s*/s, "")
    .replace(/([ -])\1{3,}/g, "$1");
  return [
    { title: "rein", text: read(ROOT, "LICENSE") },
    { title: `Bun ${Bun.version}, and the libraries that it links`, text: bunNotice },
    {
      title: "ripgrep (rg)",
      text: `${read(import.meta.dirname, "notices/ripgrep.txt")}\n\n${mitLicense("Copyright (c) 2015 Andrew Gallant")}`,
    },
    { title: "bfs", text: read(nativeDirectory, "bfs.license") },
    { title: "ugrep", text: read(nativeDirectory, "ugrep.license") },
    { title: "PCRE2, in rg and ugrep", text: read(nativeDirectory, "pcre2.license") },
    { title: "glibc, libstdc++ and libgcc, in bfs and ugrep", text: read(import.meta.dirname, "notices/gnu.txt") },
  ];
}

function packageNotices(bundled: string[]): Notice[] {
  const directories = bundled.flatMap((file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  // The rg program is copied out of this package, so the bundle does not name it.
  directories.push("node_modules/@vscode/ripgrep");
  return [...new Set(directories)].sort().map((directory) => packageNotice(join(ROOT, directory)));
}

function packageNotice(directory: string): Notice {
  const { name, version, license, author } = JSON.parse(read(directory, "package.json"));
  const texts = readdirSync(directory, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[sc]e|copying|notice)/i.test(entry.name))
    .map((entry) => read(directory, entry.name))
    .sort();
  if (texts.length === 0 && !license) throw new BuildError(`${name} states no licence, so it cannot be bundled.`);
  const declared = `The package has no licence file. It declares ${license}${author ? `, by ${author.name ?? author}` : ""}.`;
  return { title: `${name} ${version}`, text: texts.join("\n\n") || declared };
}

/** Licences that notices above name without quoting. Debian and its derivatives keep copies. */
function commonLicenses(): Notice[] {
  return ["Apache-2.0", "LGPL-2", "LGPL-2.1"]
    .map((name) => ({ name, path: `/usr/share/common-licenses/${name}` }))
    .filter(({ path }) => existsSync(path))
    .map(({ name, path }) => ({ title: `Full text of ${name}`, text: read(path) }));
}
