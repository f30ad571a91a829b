import type { Config } from "@rein/settings";

export type Style = (text: string) => string;
type Rgb = readonly [number, number, number];

const ASSUMED_BACKGROUNDS = { dark: [24, 24, 28], light: [255, 255, 255] } as const;

/** A process has one terminal, so what is known of it is kept here. */
const terminal: { colors: boolean; trueColor: boolean; chosen?: Rgb; reported?: Rgb } = {
  colors: true,
  trueColor: false,
};

export function configureStyles({ env, settings }: Pick<Config, "env" | "settings">): void {
  const theme = /^(dark|light)/.exec(settings.theme ?? "")?.[1] as "dark" | "light" | undefined;
  terminal.colors = !env.NO_COLOR && env.TERM !== "dumb";
  terminal.trueColor = /^(truecolor|24bit)$/.test(env.COLORTERM ?? "");
  terminal.chosen = theme && ASSUMED_BACKGROUNDS[theme];
}

export function reportBackground(color: Rgb): void {
  terminal.reported = color;
}

function attribute(open: string, close: string): Style {
  const [start, end] = [`\x1b[${open}m`, `\x1b[${close}m`];
  return (text) => (text ? start + text.replaceAll(end, start) + end : "");
}

/** Text takes the terminal's own palette, which its owner chose to suit the background. */
function color(code: string): Style {
  const paint = attribute(code, "39");
  return (text) => (terminal.colors ? paint(text) : text);
}

/** A wash of colour over the background. Without knowing the background there is none, as any could hide the text. */
function tint(wash: Rgb, strength: number, indexed: { dark: number; light: number }): Style {
  return (text) => {
    const base = terminal.chosen ?? terminal.reported;
    if (!terminal.colors || !base) return text;
    if (!terminal.trueColor) return attribute(`48;5;${base[1] > 127 ? indexed.light : indexed.dark}`, "49")(text);
    const mixed = base.map((channel, index) => Math.round(channel + ((wash[index] ?? 0) - channel) * strength));
    return attribute(`48;2;${mixed.join(";")}`, "49")(text);
  };
}

export const plain: Style = (text) => text;
export const bold = attribute("1", "22");
export const italic = attribute("3", "23");
export const underline = attribute("4", "24");
export const inverse = attribute("7", "27");
export const struck = attribute("9", "29");
export const red = color("31");
export const green = color("32");
export const yellow = color("33");
export const blue = color("34");
export const magenta = color("35");
export const accent = color("36");
export const muted = color("38;5;244");
export const addedTint = tint([46, 190, 90], 0.17, { dark: 22, light: 194 });
export const addedEmphasis = tint([46, 190, 90], 0.38, { dark: 28, light: 157 });
export const removedEmphasis = tint([248, 81, 73], 0.38, { dark: 88, light: 217 });
export const removedTint = tint([248, 81, 73], 0.17, { dark: 52, light: 224 });
