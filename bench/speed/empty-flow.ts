import { randomUUID } from "node:crypto";
import { connectRedis } from "@muster/core/redis";
import { agentNames } from "@muster/schema";
import { type FlowJobNode, FlowProducer, Worker } from "bullmq";
import { chunk, range } from "es-toolkit";

export interface EmptyFlows extends AsyncDisposable {
  /** Adds this many flows in bulk, and waits until all have ended. */
  run(count: number): Promise<void>;
}

/** Six BullMQ jobs in a chain, one queue each, that do nothing: the price of the shape alone. */
export function startEmptyFlows(redisUrl: string): EmptyFlows {
  const connection = connectRedis(redisUrl, { maxRetriesPerRequest: null });
  const options = { connection, prefix: `empty-${randomUUID()}` };
  const producer = new FlowProducer(options);
  const workers = agentNames.map((name) => new Worker(name, async () => {}, { ...options, concurrency: 100 }));
  const [flow] = agentNames.reduce<FlowJobNode[]>(
    (children, name) => [{ name, queueName: name, opts: { removeOnComplete: true }, children }],
    [],
  ) as [FlowJobNode];
  const root = workers.at(-1) as Worker;
  return {
    async run(count) {
      const { promise: ended, resolve } = Promise.withResolvers<void>();
      let left = count;
      root.on("completed", () => --left || resolve());
      for (const batch of chunk(range(count), 500)) await producer.addBulk(batch.map(() => flow));
      await ended;
      root.removeAllListeners("completed");
    },
    async [Symbol.asyncDispose]() {
      await Promise.all([producer, ...workers].map((client) => client.close()));
      connection.disconnect();
    },
  };
}
