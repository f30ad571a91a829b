// sed can run programs and open files, so only scripts made of a few plain commands count as harmless.

/** A regular expression up to `delimiter`. Brackets that hold the delimiter are refused, as seds disagree on them. */
function body(delimiter: string): string {
  const bracket = String.raw`\[(?:\^|(?!\^))(?:\]|(?!\]))(?:\[:\w+:\]|[^\][\n${delimiter}])*\]`;
  return String.raw`(?:\\.|${bracket}|[^\\[\n${delimiter}])*`;
}

const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|/${body("/")}/I?)`;
const SUBSTITUTE = [..."/|#,@:!%"]
  .map((mark) => String.raw`s[${mark}]${body(mark)}[${mark}](?:\\.|[^\\\n${mark}])*[${mark}][gpiIm\d]*`)
  .join("|");
const STEP = new RegExp(
  String.raw`[\s;}]*(?![\s;}])(?:${ADDRESS}(?:, *(?:${ADDRESS}|\+\d+))?)? *(?:! *)?(?:\{|(?:[pdqnNPD=l]|${SUBSTITUTE}) *(?=[;}\n]|$))`,
  "y",
);

export function isPlainSedScript(script: string): boolean {
  let end = 0;
  STEP.lastIndex = 0;
  while (STEP.test(script)) end = STEP.lastIndex;
  return /^[\s;}]*$/.test(script.slice(end));
}
