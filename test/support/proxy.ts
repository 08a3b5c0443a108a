import { once } from "node:events";
import { connect, createServer, type NetConnectOpts, type Socket } from "node:net";
import { sparePort } from "./ports.ts";

export type Proxy = Awaited<ReturnType<typeof startProxy>>;

/** Stands between clients and one server, on loopback, and fails as a network does. */
export async function startProxy(upstream: NetConnectOpts) {
  const sockets = new Set<Socket>();
  const cuts: { when(reply: Buffer): boolean; done(): void }[] = [];
  let isSilent = false;

  const server = createServer({ noDelay: true }, (client) => {
    const backend = connect({ ...upstream, noDelay: true });
    for (const [socket, peer] of [
      [client, backend],
      [backend, client],
    ]) {
      sockets.add(socket);
      socket.on("error", () => {});
      socket.on("close", () => {
        sockets.delete(socket);
        peer.end();
      });
    }
    client.on("data", (request) => isSilent || backend.write(request));
    backend.on("data", (reply) => {
      if (isSilent) return;
      if (!cuts[0]?.when(reply)) return void client.write(reply);
      client.destroy();
      backend.destroy();
      cuts.shift().done();
    });
  });
  const port = await sparePort();
  await once(server.listen(port, "127.0.0.1"), "listening");

  return {
    port,

    /** Drops the connection of the next such reply, which its client never sees. */
    cutAt: (when: (reply: Buffer) => boolean) => new Promise<void>((done) => cuts.push({ when, done })),

    /** Takes connections and bytes, and passes nothing on: a server that is frozen, or behind a dead link. */
    freeze() {
      isSilent = true;
    },

    /** Drops every connection and refuses new ones: a server that is down. */
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },

    /** Serves again, on new connections only. */
    async restart() {
      this.stop();
      isSilent = false;
      await once(server.listen(port, "127.0.0.1"), "listening");
    },
  };
}

/** A proxy to the Postgres or Redis at this URL, and the URL that leads through it. */
export async function startProxyTo(serverUrl: string) {
  const url = new URL(serverUrl);
  const { host: folder, port, path = folder && `${folder}/.s.PGSQL.${port}` } = Object.fromEntries(url.searchParams);
  const proxy = await startProxy(path ? { path } : { host: url.hostname, port: Number(url.port) });
  for (const name of ["host", "port", "path"]) url.searchParams.delete(name);
  url.host = `127.0.0.1:${proxy.port}`;
  return Object.assign(proxy, { url: url.href });
}
