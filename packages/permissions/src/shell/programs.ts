// What well-known programs do with their arguments. An option that is not listed makes the command unknown.
import { basename } from "node:path";
import { isDirectory } from "../locate.ts";
import { type Descent, type Effects, harmless, lists, operandsOf, reads, type Use, writes } from "./effects.ts";
import { gitEffects } from "./git.ts";
import { isHarmlessInEnvironment } from "./hazards.ts";
import { parseOptions } from "./options.ts";
import type { Command } from "./script.ts";
import { find, grep, ripgrep } from "./searches.ts";
import { isPlainSedScript } from "./sed.ts";
import { type Arg, knownArg } from "./words.ts";

type Analyse = (args: Arg[], command: Command) => Effects | undefined;

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

/** Whatever their arguments, these open no file. The risks of `printf` and `test` are among the hazards. */
const INERT = words(`echo printf true false : test [ pwd whoami id groups uname arch nproc uptime basename dirname seq
  sleep tr expr exit break continue`);

/** Programs known to show the files that they are given, in whatever form they are called. */
const READERS =
  words(`cat head tail nl tac rev cut paste comm join fold fmt pr expand unexpand column cmp od base64 base32
  sort uniq shuf split sed jq yq awk gawk mawk xxd hexdump strings less more bat zcat bzcat xzcat gzip bzip2 xz iconv
  dd sdiff diff3 look`);

/** The same, for programs that may also go into directories. */
const TREE_READERS = words(
  "grep egrep fgrep zgrep rgrep rg ugrep ug ag ack diff tar zip 7z cpio rsync scp cp mv ln install",
);
const SEARCHERS = /grep$|^(rg|ug|ag|ack)$/;
const INTERPRETERS = /^(python[\d.]*|node|bun|deno|ruby|perl|php|[gm]?awk|sed)$/;
const WRITERS = words("rm rmdir mkdir touch tee truncate shred unlink chmod chown chgrp mv");

const here = (args: Arg[]): Arg[] => (args.length > 0 ? args : [knownArg(".")]);
const withOptions =
  (spec: string, use: (operands: Arg[]) => Use[] | undefined): Analyse =>
  (args) => {
    const parsed = parseOptions(args, spec);
    const uses = parsed && use(parsed.operands);
    return uses && harmless(uses);
  };
const reading = (spec: string): Analyse => withOptions(spec, reads);
const onlyIf = (spec: string, accepts: RegExp): Analyse =>
  withOptions(spec, (operands) => (operands.every(({ value }) => accepts.test(value ?? "\0")) ? [] : undefined));
const checksum = reading("-btz --binary --text --tag");
const headOrTail = reading("-0123456789qvzfF -nc= --lines= --bytes= --quiet --verbose --follow");

const PROGRAMS = new Map<string, Analyse>(
  Object.entries({
    cd: (args) => (args.length === 1 && !args[0]?.head.startsWith("-") ? harmless(lists(args)) : undefined),
    ls: (args) => harmless(lists(here(operandsOf(args)))),
    stat: withOptions("-Lft -c= --format= --printf= --dereference --terse", lists),
    realpath: withOptions("-emsqzLP --relative-to=", lists),
    readlink: withOptions("-femnqsvz", lists),
    df: onlyIf("-hHkTiPal --human-readable", /^[^\0]/),
    du: withOptions(
      "-ahsckmbxS -d= --max-depth= --exclude= --summarize --human-readable --apparent-size --total",
      (args) => lists(here(args)),
    ),
    tree: withOptions("-adfiFhspugDCnrtJ -LIP= --dirsfirst --gitignore --noreport --prune --du", (args) =>
      lists(here(args)),
    ),
    which: onlyIf("-a", /^[^\0]/),
    type: onlyIf("-atpP", /^[^\0]/),
    command: (args) => (/^-[vV]$/.test(args[0]?.value ?? "") ? harmless() : undefined),
    date: onlyIf("-uR -d= -I? --utc --date= --iso-8601 --rfc-3339=", /^\+/),
    hostname: onlyIf("-sf", /^$/),
    free: onlyIf("-hbkmg", /^$/),
    // A BSD-style `e` prints environments.
    ps: (args, command) =>
      args.some(({ sketch }) => /env/i.test(sketch))
        ? undefined
        : onlyIf("-AefFlHw -po= --sort= --no-headers", /^[auxwf]+$/)(args, command),
    set: (args) =>
      args.length > 0 &&
      args.every(
        ({ value }) => /^([-+][euxo]*[eux]o?|pipefail)$/.test(value ?? "") || (value === "-o" && args.length > 1),
      )
        ? harmless()
        : undefined,
    read: onlyIf("-r", /^\w+$/),
    export: (args) =>
      args.length > 0 && args.every(({ text }) => isHarmlessInEnvironment(text.split("=")[0] ?? ""))
        ? harmless()
        : undefined,

    cat: (args) => harmless(reads(operandsOf(args))),
    head: headOrTail,
    tail: headOrTail,
    nl: reading("-p -bnsvwi="),
    tac: reading(""),
    rev: reading(""),
    cut: reading(
      "-snz -bcdf= --bytes= --characters= --delimiter= --fields= --complement --only-delimited --output-delimiter=",
    ),
    paste: reading("-sz -d="),
    comm: reading("-123z"),
    fold: reading("-bs -w="),
    column: reading("-tx -sco="),
    cmp: reading("-bls -n="),
    od: reading("-abcdxov -AtNj= -w?"),
    base64: reading("-di -w= --decode"),
    wc: reading("-clmwL --lines --words --bytes --chars --max-line-length"),
    file: reading("-biLhk --brief --mime --mime-type --mime-encoding"),
    md5sum: checksum,
    sha1sum: checksum,
    sha256sum: checksum,
    sha512sum: checksum,
    sort: reading(
      "-bdfghiMnrRVcCsuz -kt= --key= --field-separator= --numeric-sort --human-numeric-sort --reverse --unique --version-sort --ignore-case --stable",
    ),
    // A second operand is the output file.
    uniq: withOptions("-cdDiuz -fsw= --count --repeated --unique --ignore-case", (args) =>
      args.length > 1 || args.some(({ value }) => value === undefined) ? undefined : reads(args),
    ),
    diff: withOptions(
      "-qsuyrNaiwbBZEtpc -UCWx= --brief --unified --recursive --new-file --side-by-side --color --exclude= --ignore-all-space --suppress-common-lines --strip-trailing-cr",
      (args) => reads(args, { followsLinks: true }),
    ),
    jq,
    sed,
    grep,
    egrep: grep,
    fgrep: grep,
    rg: ripgrep,
    find,
    git: gitEffects,

    tee: withOptions("-aip --append --ignore-interrupts", writes),
    mkdir: editing("-pv --parents --verbose"),
    touch: editing("-acm -dt= --no-create"),
    rmdir: editing("-v --ignore-fail-on-non-empty"),
    rm: editing("-frRdv --force --recursive --dir --verbose", true),
    cp: (args, command) => copying(args, command, "-rRafnpuv --recursive --archive --force --no-clobber --verbose"),
    mv: (args, command) => copying(args, command, "-fnuv --force --no-clobber --verbose"),
  } satisfies Record<string, Analyse>),
);

export function effectsOf(command: Command): Effects {
  const {
    name = "",
    args: [program, ...args],
  } = command;
  const effects = INERT.has(name) ? harmless() : PROGRAMS.get(name)?.(args, command);
  if (!effects) return { kind: "unknown", uses: [...guessUses(name, args), ...namedInProgram(command)] };
  // `./ls` is somebody's script.
  const genuine = [name, `/bin/${name}`, `/usr/bin/${name}`].includes(program?.value ?? "");
  return genuine ? effects : { ...effects, kind: "unknown" };
}

export function isInert({ name = "" }: Command): boolean {
  return INERT.has(name) || name === "ls" || name === "cat";
}

/** The widest reading of a command that no table covers. */
function guessUses(name: string, args: Arg[]): Use[] {
  const operands = operandsOf(args);
  // `--file=x`, `if=x`, `@x`, `-fx` and `rev:x`.
  const embedded = args.flatMap(({ value = "" }) =>
    [/[=@:<]([^=@:<]+)$/, /^-\w(.+)$/].flatMap((form) => form.exec(value)?.[1] ?? []),
  );
  const uses: Use[] = [...args, ...embedded.map((path) => knownArg(path))].map((arg) => ({ how: "mention", arg }));
  // The first operand of these is a program of their own.
  const files = /^(sed|jq|yq|[gm]?awk)$/.test(name) && operands[0]?.single ? operands.slice(1) : operands;
  const unknown = files.filter(({ value }) => value === undefined);
  if (READERS.has(name)) uses.push(...reads(unknown));
  if (TREE_READERS.has(name)) {
    const descent: Descent = { followsLinks: SEARCHERS.test(name) || name === "diff" };
    const sources =
      /^(cp|mv|ln|install|rsync|scp)$/.test(name) &&
      !args.some(({ head }) => /^(-\w*t|--t)/.test(head)) &&
      operands.at(-1)?.value !== undefined
        ? operands.slice(0, -1)
        : operands;
    const extracts = name === "tar" && /^(-?[a-zA-Z]*[xt]|--(extract|list))/.test(args[0]?.value ?? "");
    if (!extracts) uses.push(...reads(SEARCHERS.test(name) ? [...sources, knownArg(".")] : sources, descent));
  }
  if (WRITERS.has(name)) uses.push(...writes(operands, name === "rm" || name === "mv"));
  if (/^(cp|ln|install|rsync)$/.test(name)) uses.push(...writes(operands.slice(-1)));
  if (/^(sed|perl)$/.test(name) && args.some(({ head }) => /^(-[a-zA-Z]*i|--i)/.test(head)))
    uses.push(...writes(files));
  if (name === "dd")
    uses.push(...writes(args.flatMap(({ head }) => (head.startsWith("of=") ? knownArg(head.slice(3)) : []))));
  return uses;
}

/** The quoted names in `python -c "open('.env')"` and its kin. A program can still compute a name. */
function namedInProgram({ name = "", args, input }: Command): Use[] {
  if (!INTERPRETERS.test(name)) return [];
  const text = [...args, ...(typeof input === "object" ? [input] : [])].map(({ sketch }) => sketch).join("\n");
  const form = name === "sed" ? /(?<![a-zA-Z])[rR]\s+(\S{1,200})$/gm : /["']([^\s"']{1,200})(?=["'])/g;
  const names = new Set(Array.from(text.matchAll(form), ([, path = ""]) => path));
  return [...names].map((path) => ({ how: "mention", arg: knownArg(path) }));
}

function jq(args: Arg[]): Effects | undefined {
  const [filter, ...files] =
    parseOptions(
      args,
      "-rjcsSenRaMC --raw-output --compact-output --slurp --sort-keys --exit-status --null-input --raw-input --tab --indent=",
    )?.operands ?? [];
  const opensMore = /(?<![.\w])(env|import|include|modulemeta|get_search_list)\b|\bENV\b/;
  return filter?.value === undefined || opensMore.test(filter.value) ? undefined : harmless(reads(files));
}

function sed(args: Arg[]): Effects | undefined {
  const parsed = parseOptions(args, "-nErsuz -e= -i? --quiet --silent --regexp-extended --expression= --in-place");
  if (!parsed) return undefined;
  const given = parsed.values("-e", "--expression");
  const scripts = given.length > 0 ? given : parsed.operands.slice(0, 1);
  const files = parsed.operands.slice(given.length > 0 ? 0 : 1);
  if (!scripts.every(({ value }) => value !== undefined && isPlainSedScript(value))) return undefined;
  if (!parsed.has("-i", "--in-place")) return harmless(reads(files));
  // A backup is a copy under a name that no rule may cover, so it counts as one more write.
  const suffixes = parsed.values("-i", "--in-place").map(({ head }) => head);
  if (suffixes.some((suffix) => !/^[\w.~-]*$/.test(suffix))) return undefined;
  const backups = suffixes.flatMap((suffix) => files.map(({ head }) => knownArg(head + suffix)));
  return { kind: "edit", uses: [...reads(files), ...writes([...files, ...backups])] };
}

function editing(spec: string, whole?: boolean): Analyse {
  return (args) => {
    const parsed = parseOptions(args, spec);
    return parsed && { kind: "edit", uses: writes(parsed.operands, whole) };
  };
}

function copying(args: Arg[], { name, directory }: Command, spec: string): Effects | undefined {
  const sources = parseOptions(args, spec)?.operands;
  const target = sources?.pop();
  if (!sources || target?.value === undefined) return undefined;
  const into = isDirectory(target.value.startsWith("/") ? target.value : `${directory}/${target.value}`);
  // The target may become a directory earlier in the same line, so a missing one gets both readings.
  const copies = sources.flatMap((from): Use[] => [
    { how: "write", from, arg: from.value === undefined ? from : knownArg(`${target.value}/${basename(from.value)}`) },
    ...(into ? [] : [{ how: "write", from, arg: target } as const]),
  ]);
  return { kind: "edit", uses: [...reads(sources, {}), ...(name === "mv" ? writes(sources, true) : []), ...copies] };
}
