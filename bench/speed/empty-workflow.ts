import { DBOS } from "@dbos-inc/dbos-sdk";
import { agentNames } from "@muster/schema";
import { concurrently, perSecond } from "./measure.ts";

const AT_ONCE = 64;

/** The rate of DBOS workflows of six steps that do nothing, started directly and so with no queue's cost. */
export async function emptyWorkflowRate(databaseUrl: string, count: number): Promise<number> {
  const workflow = DBOS.registerWorkflow(
    async () => {
      for (const name of agentNames) await DBOS.runStep(async () => {}, { name });
    },
    { name: "empty" },
  );
  // DBOS insists on a user and a host before the path. Its driver then takes both from the query.
  const systemDatabaseUrl = databaseUrl.replace(":///", "://muster@localhost/");
  DBOS.setConfig({ name: "empty", systemDatabaseUrl, enableOTLP: false, logLevel: "error" });
  await DBOS.launch();
  try {
    await concurrently(AT_ONCE, 200, () => workflow());
    return await perSecond(count, () => concurrently(AT_ONCE, count, () => workflow()));
  } finally {
    await DBOS.shutdown();
  }
}
