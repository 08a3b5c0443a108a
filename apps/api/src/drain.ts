import type { Socket } from "node:net";
import type { FastifyInstance } from "fastify";

declare module "fastify" {
  interface FastifyInstance {
    /** Aborts when the server begins to stop, for the requests that would otherwise go on waiting. */
    draining: AbortSignal;
  }
}

export function prepareDrain(app: FastifyInstance): void {
  const { server } = app;
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  });
  const draining = new AbortController();
  app.decorate("draining", draining.signal).addHook("preClose", async () => {
    draining.abort();
    // Node's own close waits a minute or more for two kinds of idle connection: one that a client opened ahead of need,
    // and one that is kept alive after its last answer.
    const timer = setInterval(() => {
      server.closeIdleConnections();
      for (const socket of sockets) if (!socket.bytesRead) socket.destroy();
    }, 100).unref();
    server.once("close", () => clearInterval(timer));
  });
}
