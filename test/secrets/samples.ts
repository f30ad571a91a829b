import { generateKeyPairSync } from "node:crypto";

/** Made at run time, so that the repository holds nothing that looks like a secret. */
export const filler = (length) => "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7".repeat(10).slice(0, length);
export const TOKEN = `ghp_${filler(36)}`;
export const KEY = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({
  type: "pkcs1",
  format: "pem",
});
export const KEY_LINES = KEY.trim().split("\n").slice(1, -1);
export const MASK = /\[\[secret:[^\]]+\]\]/;
