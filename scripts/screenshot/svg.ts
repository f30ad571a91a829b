// Draws a terminal's coloured capture as a picture, one cell to a character.

export interface Theme {
  background: string;
  foreground: string;
  /** The eight basic colours. */
  palette: string[];
}

export const THEMES = {
  dark: {
    background: "#18181c",
    foreground: "#dcdee4",
    palette: ["#18181c", "#f47c7c", "#8bd49c", "#e8c47c", "#82aaff", "#c99cf0", "#5fd0d0", "#dcdee4"],
  },
  light: {
    background: "#ffffff",
    foreground: "#24292f",
    palette: ["#24292f", "#cf222e", "#1a7f37", "#9a6700", "#0969da", "#8250df", "#0f7b85", "#6e7781"],
  },
} satisfies Record<string, Theme>;

interface Pen {
  color?: string;
  fill?: string;
  bold?: boolean;
  italic?: boolean;
  inverse?: boolean;
}

const CELL = { width: 8.43, height: 20 };
const MARGIN = 22;
const FONTS = "'DejaVu Sans Mono', Menlo, Consolas, monospace";
// biome-ignore lint/suspicious/noControlCharactersInRegex: styles are escape sequences
const PIECES = /\x1b\[([\d;]*)m|([!-~]+(?: [!-~]+)*| +|─+|[^\x1b]\p{M}*)/gu;

function indexed(index: number, theme: Theme): string {
  if (index < 16) return theme.palette[index % 8] ?? theme.foreground;
  const level = (step: number): number => (step % 6 ? 55 + (step % 6) * 40 : 0);
  const cube = [36, 6, 1].map((size) => level(Math.floor((index - 16) / size)));
  return `rgb(${index < 232 ? cube : Array(3).fill(8 + (index - 232) * 10)})`;
}

function restyle(before: Pen, parameters: string, theme: Theme): Pen {
  let pen = { ...before };
  const codes = parameters.split(";").map(Number);
  const extended = (): string =>
    codes.shift() === 2 ? `rgb(${codes.splice(0, 3)})` : indexed(codes.shift() ?? 0, theme);
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    if (code === 0) pen = {};
    else if (code === 1 || code === 22) pen.bold = code === 1;
    else if (code === 3 || code === 23) pen.italic = code === 3;
    else if (code === 7 || code === 27) pen.inverse = code === 7;
    else if (code >= 30 && code <= 39) pen.color = code === 38 ? extended() : theme.palette[code - 30];
    else if (code >= 40 && code <= 49) pen.fill = code === 48 ? extended() : theme.palette[code - 40];
  }
  return pen;
}

export function toSvg(capture: string, columns: number, theme: Theme): string {
  const rows = capture.split("\n");
  const shapes: string[] = [];
  let pen: Pen = {};
  for (const [row, line] of rows.entries()) {
    const y = MARGIN + row * CELL.height;
    let column = 0;
    for (const [, parameters = "", text] of line.matchAll(PIECES)) {
      if (text === undefined) {
        pen = restyle(pen, parameters, theme);
        continue;
      }
      const x = (MARGIN + column * CELL.width).toFixed(1);
      const width = (Bun.stringWidth(text) * CELL.width).toFixed(1);
      const [color = theme.foreground, fill] = pen.inverse
        ? [theme.background, theme.foreground]
        : [pen.color, pen.fill];
      const font = `${pen.bold ? ' font-weight="bold"' : ""}${pen.italic ? ' font-style="italic"' : ""}`;
      const fitted = text.length > 2 ? ` textLength="${width}"` : "";
      if (fill)
        shapes.push(
          `<rect x="${x}" y="${y}" width="${Math.ceil(+width + 0.5)}" height="${CELL.height}" fill="${fill}"/>`,
        );
      if (text.startsWith("─"))
        shapes.push(`<rect x="${x}" y="${y + 10}" width="${width}" height="1" fill="${color}"/>`);
      else if (text === "│")
        shapes.push(`<rect x="${Number(x) + 4}" y="${y}" width="1" height="${CELL.height}" fill="${color}"/>`);
      else if (text.trim()) {
        shapes.push(`<text x="${x}" y="${y + 15}" fill="${color}"${font}${fitted}>${Bun.escapeHTML(text)}</text>`);
      }
      column += Bun.stringWidth(text);
    }
  }
  const size = `width="${Math.ceil(columns * CELL.width + 2 * MARGIN)}" height="${rows.length * CELL.height + 2 * MARGIN}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="${FONTS}" font-size="14" shape-rendering="crispEdges">`,
    "<title>rein in a terminal</title>",
    `<rect ${size} rx="10" fill="${theme.background}" shape-rendering="auto"/>`,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}
