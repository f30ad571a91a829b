// grep, rg and find. Each table lists only options that neither write nor run anything.
import { matchesWildcards } from "@rein/core";
import { type Descent, type Effects, harmless, lists, reads } from "./effects.ts";
import { type ParsedArgs, parseOptions } from "./options.ts";
import type { Command } from "./script.ts";
import { type Arg, knownArg } from "./words.ts";

const GREP = `-EFGPiyvwxclLoqsbHhnTZzaIUrR0123456789 -emABC= -f< --regexp= --file< --max-count= --after-context=
  --before-context= --context= --include= --exclude= --exclude-dir= --binary-files= --label= --color --colour
  --extended-regexp --fixed-strings --basic-regexp --perl-regexp --ignore-case --invert-match --word-regexp
  --line-regexp --count --files-with-matches --files-without-match --only-matching --quiet --silent --no-messages
  --byte-offset --with-filename --no-filename --line-number --null --null-data --text --recursive
  --dereference-recursive --line-buffered --no-group-separator --version --help`;

/** The options that decide which files ripgrep opens. */
const RG_SELECTION = `-uL. -gtTd= --glob= --iglob= --type= --type-not= --type-add= --max-depth= --max-filesize= --hidden
  --no-hidden --no-ignore --no-ignore-vcs --no-ignore-dot --no-ignore-parent --no-require-git --unrestricted --follow
  --glob-case-insensitive --no-config`;
const RG = `${RG_SELECTION} -FPUisSvwxclnNHIoqabp0hV -emABCMrjE= -f< --regexp= --file< --max-count= --after-context=
  --before-context= --context= --max-columns= --replace= --threads= --encoding= --color= --colors= --sort= --sortr=
  --engine= --context-separator= --fixed-strings --pcre2 --multiline --multiline-dotall --ignore-case --case-sensitive
  --smart-case --invert-match --word-regexp --line-regexp --count --count-matches --files-with-matches
  --files-without-match --line-number --no-line-number --with-filename --no-filename --only-matching --quiet --text
  --null --heading --no-heading --column --vimgrep --json --pretty --stats --trim --passthru --no-messages --files
  --max-columns-preview --type-list --byte-offset --crlf --version --help`;
const SELECTS =
  /^(-[uL.gtTd]|--(i?glob.*|type(-not|-add)?|max-(depth|filesize)|(no-)?hidden|no-(ignore.*|require-git|config)|unrestricted|follow))$/;

const FIND_SWITCH =
  /^([()!,]|-(a|and|o|or|not|print0?|ls|prune|quit|empty|true|false|depth|xdev|mount|daystart|readable|writable|executable|nouser|nogroup|noleaf))$/;
const FIND_WITH_VALUE =
  /^-(i?(name|path|wholename|regex|lname)|regextype|x?type|(max|min)depth|size|perm|[acm](time|min)|[ac]?newer|newer[acm][acmt]|user|group|uid|gid|links|inum|samefile|printf)$/;

/** The files among a search's operands. A glob may have put a file where the pattern goes. */
function searched(parsed: ParsedArgs): Arg[] {
  const [first, ...rest] = parsed.operands;
  if (!first || parsed.has("-e", "-f", "--regexp", "--file", "--files")) return parsed.operands;
  return first.glob || (first.value === undefined && !first.single) ? parsed.operands : rest;
}

export function grep(args: Arg[]): Effects | undefined {
  const parsed = parseOptions(args, GREP);
  if (!parsed) return undefined;
  const files = searched(parsed);
  const patternFiles = reads(parsed.values("-f", "--file"));
  const followsLinks = parsed.has("-R", "--dereference-recursive");
  if (!followsLinks && !parsed.has("-r", "--recursive")) return harmless([...patternFiles, ...reads(files)]);
  const roots = files.length > (files[0]?.glob ? 1 : 0) ? files : [...files, ...impliedRoot(parsed, files)];
  return harmless([...patternFiles, ...reads(roots, { followsLinks, ...grepFilters(parsed) })]);
}

/** With no file named, a recursive search starts here. */
function impliedRoot(parsed: ParsedArgs, files: Arg[]): Arg[] {
  return files.length === 0 || files[0] === parsed.operands[0] ? [knownArg(".")] : [];
}

function grepFilters({ options }: ParsedArgs): Descent {
  const filters = options.filter(({ name }) => /^--(include|exclude)/.test(name));
  if (filters.some(({ value }) => !/^[^?[\\]+$/.test(value?.value ?? ""))) return {};
  const matching = (name: string) => (filter: (typeof filters)[number]) =>
    matchesWildcards(filter.value?.value?.replace(/\/$/, "") ?? "", name);
  const forFiles = filters.filter(({ name }) => name !== "--exclude-dir");
  return {
    skipsDirectory: (name) => filters.filter((filter) => filter.name === "--exclude-dir").some(matching(name)),
    // The last matching filter wins. If none does, the file is skipped only when the first one is --include.
    skipsFile(name) {
      const filter = forFiles.findLast(matching(name));
      return filter ? filter.name === "--exclude" : forFiles[0]?.name === "--include";
    },
  };
}

export function ripgrep(args: Arg[], { input }: Command): Effects | undefined {
  const parsed = parseOptions(args, RG);
  const selection = parsed?.options.filter(({ name }) => SELECTS.test(name)) ?? [];
  if (!parsed || selection.some(({ value }) => value && value.value === undefined)) return undefined;
  if (parsed.has("--version", "-V", "--help", "-h", "--type-list")) return harmless();
  const files = searched(parsed);
  if (parsed.has("--files")) return harmless(lists(files.length > 0 ? files : [knownArg(".")]));
  const named = files.length > (files[0]?.glob ? 1 : 0) || input === "pipe";
  const descent: Descent = {
    followsLinks: parsed.has("-L", "--follow"),
    ripgrep: selection.map(({ name, value }) => (value ? `${name}${name[1] === "-" ? "=" : ""}${value.value}` : name)),
  };
  const roots = named ? files : [...files, ...impliedRoot(parsed, files)];
  return harmless([...reads(parsed.values("-f", "--file")), ...reads(roots, descent)]);
}

export function find(args: Arg[]): Effects | undefined {
  const start = args.findIndex(({ value }) => value === undefined || /^[-(!]/.test(value));
  const roots = start < 0 ? args : args.slice(0, start);
  for (let index = roots.length; index < args.length; index++) {
    const word = args[index]?.value ?? "";
    if (FIND_SWITCH.test(word)) continue;
    const value = args[++index];
    if (!FIND_WITH_VALUE.test(word) || !value || (value.value === undefined && !value.single)) return undefined;
  }
  return harmless(lists(roots.length > 0 ? roots : [knownArg(".")]));
}
