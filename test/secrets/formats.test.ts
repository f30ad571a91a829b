import { createSecrets } from "@rein/permissions/secrets/masking";
import { expect, forSeeds, test } from "../support/fixture.ts";
import { filler, KEY, KEY_LINES, MASK, TOKEN } from "./samples.ts";

const secrets = createSecrets({ enabled: () => true, credentials: () => ["ollama"] });
const TOKENS = [
  TOKEN,
  `sk-ant-api03-${filler(90)}`,
  `sk-proj-${filler(60)}`,
  `AKIA${filler(16).toUpperCase()}`,
  `aws_secret_access_key = ${filler(40)}`,
  `xoxb-1234567890-${filler(24)}`,
  `AIza${filler(35)}`,
  `sk_live_${filler(24)}`,
  `eyJ${filler(20)}.eyJ${filler(30)}.${filler(43)}`,
];

test.for(TOKENS.map((token) => [token.slice(0, 6), token]))("a token that starts %s is masked", ([, token]) => {
  expect(secrets.mask(`"${token}"`)).toMatch(/^"(\w+ = )?\[\[secret:[a-z-]+:\w{12}\]\]"$/);
});

test.for([
  ["plain", KEY],
  ["CRLF", KEY.replaceAll("\n", "\r\n")],
  ["JSON", JSON.stringify({ key: KEY })],
  ["grep", KEY.replace(/^(?=.)/gm, "keys/prod.pem:7:")],
  ["diff", KEY.replace(/^(?=.)/gm, "+")],
  ["one line", KEY.replaceAll("\n", " ")],
  ["head", KEY.split("\n").slice(0, 4).join("\n")],
  ["tail", KEY.split("\n").slice(-4).join("\n")],
])("a private key is masked and restored: %s", ([, text]) => {
  const masked = secrets.mask(text);
  for (const line of KEY_LINES) expect(masked).not.toContain(line);
  expect(masked.split("\n")).toHaveLength(text.split("\n").length);
  expect(secrets.restore(masked, text)).toBe(text);
});

test.for(["", "7\t", "keys/prod.pem:7:", "keys/prod.pem-7-", "keys/prod.pem:", "+", "    "])(
  "a key's middle line is masked after %j, with the mask that it has in the whole key",
  (prefix) => {
    const masked = secrets.mask(`${prefix}${KEY_LINES[3]}\n`);
    expect(masked).toBe(`${prefix}${secrets.mask(KEY).split("\n")[4]}\n`);
    expect(masked).toMatch(MASK);
  },
);

test("a certificate is left alone, and a line of it that was shown alone is put back", () => {
  const certificate = KEY.replaceAll("RSA PRIVATE KEY", "CERTIFICATE");
  expect(secrets.mask(certificate)).toBe(certificate);
  expect(secrets.restore(secrets.mask(KEY_LINES[3]), certificate)).toBe(KEY_LINES[3]);
});

test("look-alikes are left alone", () => {
  const text = `AKIAIOSFODNN7EXAMPLE ghp_${"x".repeat(36)} task-${filler(40)} ollama sha384-${filler(64)}
${"0aF3".repeat(16)}
sha512-${filler(86)}==
if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return parseKeyMaterial(pem);`;
  expect(secrets.mask(text)).toBe(text);
});

test("masking is stable, and restoring undoes it", () =>
  forSeeds(200, (random) => {
    const text = random.array(1, 5, () => `${random.text(10)} ${random.pick([...TOKENS, KEY])} `).join("");
    const masked = secrets.mask(text);
    expect(secrets.mask(masked)).toBe(masked);
    expect(secrets.restore(masked, text)).toBe(text);
  }));
