import { Client as McpClient, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createClient } from "@muster/schema/client";
import type { Deployment } from "./deployment.ts";
import { line, type Measure, medians } from "./measure.ts";
import { LARGE } from "./rig.ts";

const SMALL = 1000;
const TURNS = 100;

/** Calls an operation by its name, which is also its tool's. */
type Interface = (name: string, input: Record<string, unknown>) => Promise<unknown>;

async function overRest(url: string, token: string): Promise<Interface> {
  return createClient({ url, token }) as Interface;
}

async function overMcp(url: string, token: string): Promise<Interface> {
  const client = new McpClient({ name: "bench", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  return async (name, input) => {
    const { isError, content } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(JSON.stringify(content));
  };
}

/** A client of one store, and ready tasks enough for it. */
async function clientOf({ url, token, api }: Deployment, connect: typeof overRest): Promise<[Interface, string[]]> {
  const { items } = await api("task_next", { limit: 2 * TURNS });
  return [await connect(url, token), items.map(({ id }) => id)];
}

const steps: Record<string, (id: string | undefined) => Record<string, unknown>> = {
  task_next: () => ({ limit: 5 }),
  task_list: () => ({ limit: 50 }),
  task_show: (id) => ({ id }),
  task_claim: (id) => ({ id }),
  task_edit: (id) => ({ id, estimate_minutes: 45 }),
  task_done: (id) => ({ id }),
};

/** A member's daily calls on a large store, beside the same on a small one. The workers run. */
export const operationTimes: Measure = async function* (rig) {
  await using small = await rig.deploy(SMALL);
  await using large = await rig.deploy(LARGE);
  for (const [via, connect] of Object.entries({ REST: overRest, MCP: overMcp })) {
    const clients = [await clientOf(small, connect), await clientOf(large, connect)];
    for (const [name, inputFor] of Object.entries(steps)) {
      const works = clients.map(
        ([call, ids]) =>
          (turn: number) =>
            call(name, inputFor(ids[turn])),
      );
      const [few = 0, many = 0] = await medians(TURNS, works);
      yield line`${name} over ${via} at ${LARGE} tasks, median: ${many} ms, ${many / few}× the ${few} ms at ${SMALL}`;
    }
  }
};
