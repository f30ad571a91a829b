import { rootCertificates } from "node:tls";
import { expect, lacks, say, test } from "../support/fixture.ts";

const MAKE_CERTIFICATE =
  "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1";

test.skipIf(lacks("openssl"))("a certificate named in settings is trusted, and no other", async ({ world }) => {
  Bun.spawnSync(MAKE_CERTIFICATE.split(" "), { cwd: world.home });
  const model = await world.serve([say("secure")]);
  using gateway = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: { key: world.read("~/key.pem"), cert: world.read("~/cert.pem") },
    fetch: async (request) =>
      fetch(`${model.url}/v1/messages`, { method: "POST", headers: request.headers, body: await request.text() }),
  });
  const ask = () => world.run(["-p", "hi"], { env: { ANTHROPIC_BASE_URL: gateway.url.href } });

  expect((await ask()).stdout).toContain("No secure connection");
  world.settings("user", { env: { NODE_EXTRA_CA_CERTS: "~/nothing.pem" } });
  const { stdout, stderr } = await ask();
  expect(stdout + stderr).toContain("nothing.pem, which is missing");
  world.write({ "~/bundle.pem": `${rootCertificates[0]}\n${world.read("~/cert.pem")}` });
  world.settings("user", { env: { NODE_EXTRA_CA_CERTS: "~/bundle.pem" } });
  expect((await ask()).stdout).toBe("secure\n");
});
