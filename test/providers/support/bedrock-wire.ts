import { createHash, createHmac } from "node:crypto";
import { type HttpRequest, messagesWire, reject, type Wire } from "../../support/index.ts";

export const AWS_KEYS = { id: "TESTACCESSKEY", secret: "test-secret-key" };

/** Bedrock's InvokeModelWithResponseStream: binary event frames, and a request signature that must verify. */
export const bedrockWire: Wire = {
  decode({ path, raw }) {
    const model =
      /^\/model\/([^/]+)\/invoke-with-response-stream$/.exec(path)?.[1] ?? reject(`Not found: ${path}`, 404);
    const { anthropic_version, anthropic_beta = [], ...body } = JSON.parse(raw);
    if (anthropic_version !== "bedrock-2023-05-31") reject("Invalid API version");
    if ("model" in body || "stream" in body) reject("Extra inputs are not permitted");
    return { body: { ...body, model: decodeURIComponent(model), stream: true }, betas: anthropic_beta };
  },
  credential: (request) => /^Bearer (.*)/.exec(request.headers.authorization ?? "")?.[1] ?? signer(request),
  encodeMessage: (message) => message,
  encodeError: ({ message }) => ({ message }),
  streamContentType: "application/vnd.amazon.eventstream",
  encodeStream: (events) =>
    events.map((event) =>
      event.type === "error"
        ? frame({ ":message-type": "exception", ":exception-type": "throttlingException" }, { message: "Slow down" })
        : frame(
            { ":message-type": "event", ":event-type": "chunk" },
            { bytes: Buffer.from(JSON.stringify(event)).toString("base64") },
          ),
    ),
};

export const mantleWire: Wire = { ...messagesWire, credential: signer };

/** The access key that signed the request, if its Signature Version 4 is right. */
function signer({ path, headers, raw }: HttpRequest): string | undefined {
  const pattern =
    /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+\/bedrock(?:-mantle)?\/aws4_request), SignedHeaders=(\S+), Signature=(\w+)$/;
  const [, id, scope = "", names = "", signature] = pattern.exec(headers.authorization ?? "") ?? [];
  const hash = (text: string) => createHash("sha256").update(text).digest("hex");
  const sign = (key: Buffer, text: string) => createHmac("sha256", key).update(text).digest();
  const signedHeaders = names.split(";").map((name) => `${name}:${headers[name]}\n`);
  const encodedPath = path.split("/").map(encodeURIComponent).join("/");
  const canonical = ["POST", encodedPath, "", signedHeaders.join(""), names, hash(raw)].join("\n");
  const key = scope.split("/").reduce<Buffer>(sign, Buffer.from(`AWS4${AWS_KEYS.secret}`));
  const expected = sign(key, ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, hash(canonical)].join("\n"));
  return expected.toString("hex") === signature ? id : undefined;
}

function frame(headers: Record<string, string>, payload: object): Buffer {
  const STRING = 7;
  const head = Buffer.concat(
    Object.entries({ ...headers, ":content-type": "application/json" }).flatMap(([name, value]) => [
      Buffer.from([name.length]),
      Buffer.from(name),
      Buffer.from([STRING, 0, value.length]),
      Buffer.from(value),
    ]),
  );
  const body = Buffer.from(JSON.stringify(payload));
  const prelude = withChecksum(Buffer.concat([uint32(head.length + body.length + 16), uint32(head.length)]));
  return withChecksum(Buffer.concat([prelude, head, body]));
}

function withChecksum(bytes: Buffer): Buffer {
  return Buffer.concat([bytes, uint32(Bun.hash.crc32(bytes))]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
