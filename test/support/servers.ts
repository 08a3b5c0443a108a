import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ServerUrls, startServers, stopServers } from "@muster/cli/stack/servers";
import { GenericContainer, getContainerRuntimeClient, Wait } from "testcontainers";
import type { TestProject } from "vitest/node";
import { createTemplate } from "./databases.ts";

declare module "vitest" {
  interface ProvidedContext extends ServerUrls {}
}

type Servers = ServerUrls & { stop(): Promise<unknown> };

/** The system tests' global set-up: one Postgres and one Redis for the whole run. */
export default async function provideServers(project: TestProject) {
  const dockerAnswers = await getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
  const { databaseUrl, redisUrl, stop } = await (dockerAnswers ? startContainers() : startPrivateServers());
  await createTemplate(databaseUrl);
  project.provide("databaseUrl", databaseUrl);
  project.provide("redisUrl", redisUrl);
  return stop;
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

async function startPrivateServers(): Promise<Servers> {
  const home = mkdtempSync(join(tmpdir(), "muster-test-"));
  const stop = async () => {
    await stopServers(home);
    rmSync(home, { recursive: true, force: true });
  };
  try {
    return { ...(await startServers(home)), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
