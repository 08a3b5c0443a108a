import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ServerUrls, startServers } from "@muster/cli/stack/servers";
import { connectPostgres } from "@muster/store/connect";
import { GenericContainer, getContainerRuntimeClient, Wait } from "testcontainers";
import type { TestProject } from "vitest/node";
import { createTemplate } from "./databases.ts";
import { useOwnTemporaryFolder } from "./temporary-folder.ts";

declare module "vitest" {
  interface ProvidedContext extends ServerUrls {}
}

type Servers = ServerUrls & { stop?(): Promise<unknown> };

/** The system tests' global set-up: one Postgres and one Redis for the whole run. */
export default async function provideServers(project: TestProject) {
  const clear = useOwnTemporaryFolder();
  const dockerAnswers = await getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
  const servers: Servers = await (dockerAnswers ? startContainers() : startServers(join(tmpdir(), "shared")));
  await forgoUpkeep(servers.databaseUrl);
  await createTemplate(servers.databaseUrl);
  project.provide("databaseUrl", servers.databaseUrl);
  project.provide("redisUrl", servers.redisUrl);
  return async () => void (await Promise.all([servers.stop?.(), clear()]));
}

/** Its databases live for seconds, and tests of durability start servers of their own. */
async function forgoUpkeep(databaseUrl: string) {
  const sql = connectPostgres(databaseUrl, { max: 1 });
  for (const setting of ["fsync", "full_page_writes", "autovacuum"]) await sql`alter system set ${sql(setting)} = off`;
  await sql`select pg_reload_conf()`;
  await sql.end();
}

async function startContainers(): Promise<Servers> {
  const password = crypto.randomUUID();
  const [postgres, redis] = await Promise.all([
    new GenericContainer("postgres:17-alpine")
      .withEnvironment({ POSTGRES_USER: "muster", POSTGRES_PASSWORD: password })
      .withCommand(["postgres", "--jit=off", "--max_connections=200"])
      .withExposedPorts(5432)
      // The image starts the server twice: once to set it up, then for good.
      .withWaitStrategy(Wait.forLogMessage("ready to accept connections", 2))
      .start(),
    new GenericContainer("valkey/valkey:8-alpine")
      .withCommand(["valkey-server", "--save", "", "--requirepass", password])
      .withExposedPorts(6379)
      .withWaitStrategy(Wait.forLogMessage("Ready to accept connections"))
      .start(),
  ]);
  return {
    databaseUrl: `postgres://muster:${password}@${postgres.getHost()}:${postgres.getMappedPort(5432)}/muster`,
    redisUrl: `redis://:${password}@${redis.getHost()}:${redis.getMappedPort(6379)}`,
    stop: () => Promise.all([postgres.stop(), redis.stop()]),
  };
}
