import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import { FastifyAdapter } from "@bull-board/fastify";
import { jobKinds } from "@muster/core/job-kinds";
import type { Runtime } from "@muster/core/runtime/context";
import { stageNames } from "@muster/schema";
import type { FastifyInstance } from "fastify";
import { requiring } from "./identify.ts";

/** Read-only: runs are retried and cancelled through their own routes, which Postgres knows of. */
export async function serveQueueBoard(app: FastifyInstance, runtime: Runtime): Promise<void> {
  const serverAdapter = new FastifyAdapter().setBasePath("/queues");
  const queues = [...stageNames, ...jobKinds.map(({ queue }) => queue)].map(
    (name) => new BullMQAdapter(runtime.dispatcher.queueNamed(name), { readOnlyMode: true }),
  );
  createBullBoard({ queues, serverAdapter, options: { uiConfig: { boardTitle: "Muster" } } });
  await app.register(async (board) => {
    const guard = requiring(runtime, "admin");
    // The board's own error handler would call a refusal a 500.
    board.addHook("onRequest", (request, reply) =>
      guard.call(board, request, reply).catch((error) => app.errorHandler(error, request, reply)),
    );
    await board.register(serverAdapter.registerPlugin(), { prefix: "/queues" });
  });
}
