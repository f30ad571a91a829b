import { hello } from "./hello.ts";
import { long } from "./long.ts";
import { read } from "./read.ts";
import { screen } from "./screen.ts";
import { shell } from "./shell.ts";
import type { Race } from "./table.ts";
import { version } from "./version.ts";

export const races: Record<string, Race> = { version, hello, terminal: screen, shell, read, long };
