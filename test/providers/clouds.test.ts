import { expect, say, test } from "../support/fixture.ts";
import { AWS_KEYS } from "./support/bedrock-wire.ts";
import { bedrock, foundry, serveAs, vertex } from "./support/providers.ts";

const NO_AWS_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };

test("Bedrock signs with the profile that settings name, and takes an ARN as the model", async ({ world }) => {
  const arn = "arn:aws:bedrock:eu-west-1:000000000000:application-inference-profile/abc";
  const model = await serveAs(world, bedrock, [say("ok")]);
  world.write({
    "~/.aws/credentials": `[team]\naws_access_key_id=${AWS_KEYS.id}\naws_secret_access_key=${AWS_KEYS.secret}\n`,
  });
  world.settings("user", { env: { AWS_PROFILE: "team" } });

  const run = await world.run(["-p", "hi", "--model", arn], { env: NO_AWS_KEYS });

  expect([run.stdout, model.lastRequest.body.model]).toEqual(["ok\n", arn]);
  expect(model.lastRequest.headers.authorization).toContain("/eu-west-1/bedrock/");
});

test("Bedrock's server refuses a signature made with another secret", async ({ world }) => {
  await serveAs(world, bedrock, [], { allowFaults: /invalid x-api-key/ });

  const run = await world.run(["-p", "hi"], { env: { AWS_SECRET_ACCESS_KEY: "another" } });

  expect(run.stdout).toContain("Check the credentials from the AWS credential chain");
});

test("Bedrock takes a bearer token, an older model's id and betas", async ({ world }) => {
  const model = await serveAs(world, bedrock, [say("ok")], { key: "bearer" });

  await world.run(["-p", "hi", "--model", "claude-haiku-4-5", "--betas", "one"], {
    env: { AWS_BEARER_TOKEN_BEDROCK: "bearer" },
  });

  expect(model.lastRequest.body.model).toBe("global.anthropic.claude-haiku-4-5-20251001-v1:0");
  expect(JSON.parse(model.lastRequest.raw).anthropic_beta).toEqual(["one"]);
});

test("Vertex puts the project, region and dated id in the path, and a region costs more", async ({ world }) => {
  const model = await serveAs(world, vertex, [say("ok")]);

  const run = await world.run(["-p", "hi", "--model", "claude-haiku-4-5", "--output-format", "json"]);

  expect(model.lastRequest.path).toMatch(/projects\/test-project\/locations\/us-east5\/.*\/claude-haiku-4-5@20251001:/);
  expect(run.json().total_cost_usd).toBeCloseTo((1.1 * 150) / 1e6, 9);
});

test("Foundry gets a token from Entra ID, and modelOverrides names the deployment", async ({ world }) => {
  const model = await serveAs(world, foundry, [say("ok")], { key: "entra-token" });
  world.write({ "../bin/az": `#!/bin/sh\necho '{"accessToken":"entra-token","expires_on":4102444800}'\n` });
  world.settings("user", { modelOverrides: { "claude-opus-5-6": "our-opus" } });

  const run = await world.run(["-p", "hi"], { env: { ANTHROPIC_FOUNDRY_API_KEY: undefined } });

  expect([run.stdout, model.lastRequest.body.model]).toEqual(["ok\n", "our-opus"]);
});

test.for([bedrock, vertex, foundry])(
  "$name sends no credentials when told to skip them",
  async (provider, { world }) => {
    const model = await serveAs(world, provider, [say("ok")], { key: undefined });
    const env = { [`CLAUDE_CODE_SKIP_${provider.name.toUpperCase()}_AUTH`]: "1", ANTHROPIC_FOUNDRY_API_KEY: undefined };

    await world.run(["-p", "hi"], { env });

    const { authorization, "x-api-key": key } = model.lastRequest.headers;
    expect([authorization, key]).toEqual([undefined, undefined]);
  },
);

test.for([
  [bedrock, /^No AWS credentials work .*aws sso login/],
  [vertex, /^No Google credentials work .*gcloud auth/],
  [foundry, /^No Azure credentials work .*az login/],
] as const)("a cloud without credentials says how to get them (%#)", async ([provider, message], { world }) => {
  await serveAs(world, provider, []);
  world.write({ "../bin/az": "#!/bin/sh\necho 'Please run az login' >&2; exit 1\n" });
  const env = { ...NO_AWS_KEYS, GOOGLE_APPLICATION_CREDENTIALS: undefined, ANTHROPIC_FOUNDRY_API_KEY: undefined };

  const run = await world.run(["-p", "hi"], { env });

  expect([run.stdout, run.stderr, run.code]).toEqual([expect.stringMatching(message), "", 1]);
});
