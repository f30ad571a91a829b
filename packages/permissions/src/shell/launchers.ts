// Programs that run other commands.
import { parseOptions } from "./options.ts";
import { type Arg, knownArg, unknownArg } from "./words.ts";

export interface Launch {
  commands?: Arg[][];
  /** Text that a shell will parse. */
  scripts?: Arg[];
  /** A shell that takes its commands from standard input. */
  readsInput?: boolean;
  /** It adds no power of its own, so allowing the inner command is enough. */
  transparent?: boolean;
  /** The inner command runs in a directory that we do not follow. */
  moves?: boolean;
  /** It can run something that is not listed here. */
  hidden?: boolean;
  /** `NAME=value` words that the inner command gets. */
  assignments?: Arg[];
}

interface Wrapper {
  options: string;
  /** Operands that come before the command. */
  skip?: number;
  transparent?: boolean;
  /** Options that change the directory. */
  moves?: string[];
}

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    timeout: {
      options: "-v -ks= --signal= --kill-after= --foreground --preserve-status --verbose",
      skip: 1,
      transparent: true,
    },
    time: { options: "-pvq -f= --format= --portability --verbose", transparent: true },
    nice: { options: "-0123456789 -n= --adjustment=", transparent: true },
    nohup: { options: "", transparent: true },
    stdbuf: { options: "-ioe= --input= --output= --error=", transparent: true },
    command: { options: "-p", transparent: true },
    builtin: { options: "", transparent: true },
    noglob: { options: "", transparent: true },
    env: { options: "-i0v -uC= --ignore-environment --unset= --chdir=", moves: ["-C", "--chdir"] },
    sudo: {
      options: "-AbEHnPSkis -ugpCDTU= --user= --group= --preserve-env --non-interactive --chdir=",
      moves: ["-D", "-i", "--chdir"],
    },
    doas: { options: "-n -u=" },
    exec: { options: "-cl -a=" },
    nocorrect: { options: "" },
    busybox: { options: "" },
    setsid: { options: "-cfw --ctty --fork --wait" },
    ionice: { options: "-t -cn= --class= --classdata=" },
    chrt: { options: "-bfior", skip: 1 },
    taskset: { options: "-ac", skip: 1 },
    flock: { options: "-sxeunoF -wE= --shared --exclusive --nonblock --timeout=", skip: 1 },
    strace: { options: "-cfqtTvyr -eosp=" },
    ltrace: { options: "-cf -eo=" },
    unbuffer: { options: "-p" },
    fakeroot: { options: "" },
    unshare: { options: "-mnpuUrfi" },
    chroot: { options: "--userspec=", skip: 1, moves: [] },
    npx: { options: "-yq -p= --yes --no --no-install --quiet --package=" },
    bunx: { options: "-p= --bun --package=" },
  }),
);

const SHELLS = /^(r?ba|da|a|z|m?k|c|tc|fi)?sh$/;
const XARGS =
  "-0rtxpo -adEILnPs= -eil? --null --no-run-if-empty --verbose --arg-file= --delimiter= --max-args= --max-procs= --max-lines --replace";

/** A wildcard rule never approves these, since they can run anything. */
export const EXACT_RULE_ONLY = new Set(["watch", "setsid", "ionice", "flock"]);

/** What `name` will run, or undefined if it is an ordinary program. */
export function launchOf(name: string, args: Arg[]): Launch | undefined {
  const words = args.map(({ value }) => value);
  if (name === "command" && /^-[vV]$/.test(words[0] ?? "")) return undefined;
  const wrapper = WRAPPERS.get(name);
  if (wrapper) return wrapped(name, wrapper, args);
  if (SHELLS.test(name)) return shell(args);
  switch (name) {
    case "eval":
      return { scripts: [joined(words[0] === "--" ? args.slice(1) : args)] };
    case "trap":
      return { scripts: args.filter(({ value }) => !value?.startsWith("-")).slice(0, 1), moves: true };
    case "watch": {
      const parsed = parseOptions(args, "-bcdegptwx -n= --interval= --differences --no-title", { untilOperand: true });
      if (!parsed) return { hidden: true };
      return parsed.has("-x") ? { commands: [parsed.operands] } : { scripts: [joined(parsed.operands)] };
    }
    case "su":
    case "runuser":
    case "script": {
      const index = words.findIndex((word) => /^(-\w*c|--command)$/.test(word ?? ""));
      return index < 0 ? { hidden: true } : { scripts: args.slice(index + 1, index + 2), moves: true };
    }
    case "source":
    case ".":
      return args[0] && isInput(args[0]) ? { readsInput: !args[0].stream, hidden: args[0].stream } : undefined;
    case "xargs":
      return xargs(args);
    case "find":
    case "bfs":
      return find(args);
    case "fd":
    case "fdfind":
      return words.some((word) => /^(-\w*[xX]|--exec)/.test(word ?? "")) ? { hidden: true } : undefined;
    case "mapfile":
    case "readarray":
      return words.some((word) => word === undefined || /^-\w*C/.test(word)) ? { hidden: true } : undefined;
    case "alias":
    case "hash":
    case "enable":
    case "compgen":
    case "jobs":
    case "fc":
    case "parallel":
      return words.some((word) => !/^-[lr]$/.test(word ?? "")) ? { hidden: true } : undefined;
    default:
      return undefined;
  }
}

function wrapped(name: string, { options, skip = 0, transparent, moves }: Wrapper, args: Arg[]): Launch {
  const parsed = parseOptions(args, options, { untilOperand: true });
  if (!parsed || parsed.operands.slice(0, skip).some(({ value }) => value === undefined)) return { hidden: true };
  const rest = parsed.operands.slice(name === "env" && parsed.operands[0]?.value === "-" ? 1 : skip);
  if (name === "flock" && /^(-c|--command)$/.test(rest[0]?.value ?? "")) return { scripts: rest.slice(1, 2) };

  const assigns = (arg: Arg): boolean => arg.head.includes("=") && (arg.value !== undefined || arg.single === true);
  const start = name === "env" || name === "sudo" ? rest.findIndex((arg) => !assigns(arg)) : 0;
  if (start < 0 || rest.length === 0) return { readsInput: name === "sudo" && parsed.has("-s", "-i") };
  return {
    commands: [rest.slice(start)],
    assignments: rest.slice(0, start),
    transparent: transparent || (name === "env" && rest.length === args.length),
    moves: moves && (moves.length === 0 || parsed.has(...moves)),
  };
}

function shell(args: Arg[]): Launch {
  let flags = "";
  let index = 0;
  for (; index < args.length; index++) {
    const word = args[index]?.value;
    if (word === undefined || !/^[-+]/.test(word)) break;
    if (word === "--version" || word === "--help") return {};
    if (word === "--" || word === "-") {
      index++;
      break;
    }
    if (/^--(rcfile|init-file)$/.test(word)) index++;
    else if (word.startsWith("--command")) return { hidden: true };
    else if (!word.startsWith("--")) {
      flags += word;
      index += word.match(/[oO]/g)?.length ?? 0;
    }
  }
  const operand = args[index];
  if (flags.includes("c")) return { scripts: operand ? [operand] : [] };
  if (!operand || flags.includes("s")) return { readsInput: true };
  // An unknown word could be `-c`.
  if (operand.stream || (operand.value === undefined && !/^[^-+]/.test(operand.head))) return { hidden: true };
  return { readsInput: isInput(operand) };
}

function isInput({ value, stream }: Arg): boolean {
  return stream === true || /^\/+(dev|proc)\//.test(value ?? "");
}

function xargs(args: Arg[]): Launch {
  const parsed = parseOptions(args, XARGS, { untilOperand: true });
  if (!parsed) return { hidden: true };
  const command = parsed.operands.length > 0 ? parsed.operands : [knownArg("echo")];
  const takesNames = !parsed.has("-a", "-d", "--arg-file", "--delimiter");
  if (!parsed.has("-I", "-i", "--replace")) {
    return {
      commands: [[...command, { ...unknownArg("$INPUT"), hole: takesNames }]],
      transparent: parsed.options.length === 0,
    };
  }
  const [hole = knownArg("{}")] = parsed.values("-I", "-i", "--replace").slice(-1);
  return hole.value ? { commands: [withHoles(command, hole.value, takesNames)] } : { hidden: true };
}

function find(args: Arg[]): Launch | undefined {
  const commands: Arg[][] = [];
  let current: Arg[] | undefined;
  for (const arg of args) {
    if (!current) {
      if (/^-(exec|ok)(dir)?$/.test(arg.value ?? "")) current = [];
      if (current) commands.push(current);
    } else if (arg.value === ";" || (arg.value === "+" && current.at(-1)?.value === "{}")) current = undefined;
    else current.push(arg);
  }
  // An unquoted expansion can hold a whole `-exec`.
  const hidden = args.some(({ value, single }) => value === undefined && !single);
  if (commands.length === 0 && !hidden) return undefined;
  const moves = args.some(({ value }) => value === "-execdir" || value === "-okdir");
  return { commands: commands.map((command) => withHoles(command, "{}", true)), moves, hidden };
}

/** The command with each word that holds `hole` made unknown. */
function withHoles(command: Arg[], hole: string, takesNames: boolean): Arg[] {
  return command.map((arg) => {
    const index = arg.head.indexOf(hole);
    if (index < 0) return arg;
    return {
      text: arg.text,
      head: arg.head.slice(0, index),
      sketch: arg.sketch,
      hole: takesNames && arg.value === hole,
    };
  });
}

function joined(args: Arg[]): Arg {
  const sketch = args.map((arg) => arg.sketch).join(" ");
  return args.every(({ value }) => value !== undefined) ? knownArg(sketch) : unknownArg(sketch);
}
