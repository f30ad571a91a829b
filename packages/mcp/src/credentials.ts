import { join } from "node:path";
import { type Config, readJsonFile, withFileLock, writeAtomic } from "@rein/settings";
import * as z from "zod";

const credentialsSchema = z.object({
  /** The secret of a client that was registered by hand. */
  clientSecret: z.string().optional(),
  client: z.looseObject({ client_id: z.string() }).optional(),
  tokens: z
    .looseObject({
      access_token: z.string(),
      token_type: z.string(),
      refresh_token: z.string().optional(),
      scope: z.string().optional(),
    })
    .optional(),
  /** What the server's last refusal asked for, which the next sign-in requests. */
  challenge: z.object({ scope: z.string().optional(), resourceMetadataUrl: z.string().optional() }).optional(),
});
const fileSchema = z.object({
  version: z.literal(1, "this rein reads version 1"),
  servers: z.record(z.string(), credentialsSchema),
});

export type Credentials = z.output<typeof credentialsSchema>;

/** One server's sign-in. It is kept by address too, so that a server of the same name elsewhere never gets it. */
export class CredentialStore {
  private readonly path: string;
  private readonly key: string;

  constructor(config: Config, name: string, url: string) {
    this.path = join(config.paths.reinHome, "mcp-credentials.json");
    this.key = `${name} ${url}`;
  }

  read(): Credentials {
    return readJsonFile(this.path, fileSchema)?.servers[this.key] ?? {};
  }

  /** Holds the lock while `change` runs: two instances that both spend a refresh token would void the sign-in. */
  update(change: (saved: Credentials) => Credentials | Promise<Credentials>): Promise<Credentials> {
    return withFileLock(this.path, async () => {
      const file = readJsonFile(this.path, fileSchema) ?? { version: 1, servers: {} };
      const changed = await change(file.servers[this.key] ?? {});
      if (Object.values(changed).some(Boolean)) file.servers[this.key] = changed;
      else delete file.servers[this.key];
      writeAtomic(this.path, `${JSON.stringify(file, null, 2)}\n`);
      return changed;
    });
  }
}
