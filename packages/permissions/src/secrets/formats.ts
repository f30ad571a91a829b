import { lazy } from "@rein/core";

/** Makers' token formats. Only those with a telling prefix are here: guessing by entropy raises false alarms. */
const FORMATS: Record<string, RegExp> = {
  "anthropic-key": /sk-ant-[a-z]{3,5}\d\d-[\w-]{20,}/,
  "openai-key": /sk-(?:proj|svcacct|admin)-[\w-]{32,}|sk-or-v1-[a-f\d]{64}|\bsk-[A-Za-z\d]{32,}\b/,
  "github-token": /gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{50,}/,
  "gitlab-token": /gl(?:pat|rt|dt|ptt)-[\w-]{20,}/,
  "aws-key-id": /\bA[KS]IA[A-Z\d]{16}\b/,
  "google-key": /\bAIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{50,}/,
  "slack-token": /xox[abeprs]-\d[A-Za-z\d-]{20,}|xapp-\d-[A-Za-z\d-]{20,}/,
  "slack-webhook": /hooks\.slack\.com\/services\/T\w{6,12}\/B\w{6,12}\/\w{20,}/,
  "stripe-key": /[sr]k_(?:live|test)_[A-Za-z\d]{20,}|whsec_[A-Za-z\d]{32,}/,
  "npm-token": /npm_[A-Za-z\d]{36}\b/,
  "pypi-token": /pypi-AgE[\w-]{50,}/,
  "huggingface-token": /\bhf_[A-Za-z\d]{34}\b/,
  "groq-key": /gsk_[A-Za-z\d]{52}\b/,
  "sendgrid-key": /\bSG\.[\w-]{22}\.[\w-]{43}/,
  "digitalocean-token": /do[opr]_v1_[a-f\d]{64}/,
  "shopify-token": /shp(?:at|ca|pa|ss)_[a-f\d]{32}/,
  "docker-token": /dckr_pat_[\w-]{27,}/,
  "vault-token": /\bhvs\.[\w-]{90,}/,
  "age-key": /AGE-SECRET-KEY-1[A-Z\d]{58}/,
  jwt: /\beyJ[\w-]{10,1000}\.eyJ[\w-]{10,8000}\.[\w-]{20,}/,
};

const ANY_FORMAT = new RegExp(
  Object.values(FORMATS)
    .map(({ source }) => source)
    .join("|"),
  "g",
);
/** These have no prefix of their own, so their name gives them away. */
const NAMED_SECRET = /((?:secret_?access_?key|aws_session_token)["']?\s{0,4}[=:]\s{0,4}["']?)([A-Za-z\d/+]{40,}=*)/gi;
const PLACEHOLDER = /example|(.)\1{7}|your[_-]|placeholder/i;

const KEY_MARKER = /-----(BEGIN|END) [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** An escaped newline, as in JSON, or base64 and then whatever shows that its line is over. */
const KEY_RUN = /\\[nr]|([A-Za-z\d+/]+={0,2})(?=((?:["'`,;+ \t\r]{0,8})(?:\n|\\[nr]|-----|$))?)/g;
const MAX_KEY_CHARS = 16_384;
/** PEM wraps at 64 characters, OpenSSH at 70. */
const FULL_KEY_LINE = 60;

const LONG_BASE64 = /[A-Za-z\d+/]{64,}/g;
const ALPHABET = /ABCDEFG|abcdefg/;
const BLOCK_MARKER = /-----(BEGIN|END) [A-Z\d ]{1,40}-----/g;
/** Of a random line's characters, 26 are capitals on average, and as many are small letters. */
const FEWEST_OF_A_CASE = 12;

export type Hide = (kind: string, value: string) => string;

/** Replaces each secret of a well-known format with what `hide` gives. Lines are never joined or split. */
export function hideKnownFormats(text: string, hide: Hide): string {
  return hideLooseKeyLines(text.includes("PRIVATE KEY") ? hidePrivateKeys(text, hide) : text, hide)
    .replace(ANY_FORMAT, (value) => (PLACEHOLDER.test(value) ? value : hide(kindOf(value), value)))
    .replace(NAMED_SECRET, (all, name: string, value: string) =>
      /example/i.test(value) ? all : name + hide("aws-secret", value),
    );
}

function kindOf(value: string): string {
  return Object.entries(FORMATS).find(([, format]) => value.search(format) === 0)?.[0] ?? "token";
}

/** One marker is enough, since `head`, `tail` or a range may show only part of a key. */
function hidePrivateKeys(text: string, hide: Hide): string {
  const markers = [...text.matchAll(KEY_MARKER)];
  let result = "";
  let done = 0;
  for (const [position, { 0: marker, 1: edge, index }] of markers.entries()) {
    const after = index + marker.length;
    const from = edge === "BEGIN" ? after : Math.max(done, index - MAX_KEY_CHARS);
    const to = edge === "BEGIN" ? Math.min(markers[position + 1]?.index ?? text.length, after + MAX_KEY_CHARS) : index;
    const inDiff = text[index - 1] === "+" || text.startsWith("\n+", after);
    result += text.slice(done, from) + hideKeyLines(text.slice(from, to), inDiff, hide);
    done = to;
  }
  return result + text.slice(done);
}

/** A search or a range can show a key's middle without its markers. A certificate's markers show that it is none. */
function hideLooseKeyLines(text: string, hide: Hide): string {
  const markers = lazy(() => [...text.matchAll(BLOCK_MARKER)]);
  let next = 0;
  let result = "";
  let done = 0;
  for (const { 0: run, index } of text.matchAll(LONG_BASE64)) {
    const end = index + run.length;
    const sign = run.startsWith("+") && (run.length === 65 || run.length === 71) ? 1 : 0;
    const endsLine = end === text.length || text[end] === "\n" || text[end] === "\r";
    if (!endsLine || index < done || !isKeyLine(run.slice(sign))) continue;
    // Only a line number, a file name, a diff's sign or an indent may come before it.
    if (!/(^|\n)[ \t-]*$|\b\d+[\t:-] *$|\S:$/.test(text.slice(Math.max(0, index - 80), index))) continue;
    while ((markers()[next]?.index ?? Infinity) < index) next++;
    if (markers()[next - 1]?.[1] === "BEGIN" || markers()[next]?.[1] === "END") continue;
    result += text.slice(done, index + sign) + hide("private-key", run.slice(sign));
    done = end;
  }
  return result + text.slice(done);
}

function isKeyLine(line: string): boolean {
  if (line.length !== 64 && line.length !== 70) return false;
  const count = (letters: RegExp): number => line.match(letters)?.length ?? 0;
  // Hexadecimal in mixed case is a digest.
  return (
    count(/[A-Z]/g) >= FEWEST_OF_A_CASE &&
    count(/[a-z]/g) >= FEWEST_OF_A_CASE &&
    /[g-z]/.test(line) &&
    !ALPHABET.test(line)
  );
}

/** Each line is masked alone, so that it has the same mask under a line number, a file name or an indent. */
function hideKeyLines(body: string, inDiff: boolean, hide: Hide): string {
  let previousEnd: number | undefined;
  return body.replace(KEY_RUN, (all, run: string | undefined, ending: string | undefined, offset: number) => {
    if (!run) return all;
    const sign = inDiff && run.startsWith("+") && body[offset - 1] === "\n" ? "+" : "";
    const line = run.slice(sign.length);
    const isFull = line.length >= FULL_KEY_LINE && /[A-Z]/.test(line) && /[a-z]/.test(line);
    const mayBeLast =
      !isFull && previousEnd !== undefined && ending !== undefined && line.length > 0 && line.length % 4 === 0;
    const isLast = mayBeLast && /^[^\n]*(\n[^\n]*)?$/.test(body.slice(previousEnd, offset));
    if (mayBeLast) previousEnd = undefined;
    if (isFull) previousEnd = offset + run.length;
    return isFull || isLast ? sign + hide("private-key", line) : all;
  });
}
