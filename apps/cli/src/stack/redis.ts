import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { awaitDaemon, pidOf, startDaemon } from "./daemons.ts";
import { findRedis } from "./programs.ts";
import { socketFolder } from "./sockets.ts";

/** Nothing is saved, because Postgres holds the truth; nothing is evicted, because BullMQ cannot bear it. */
const serverSettings = {
  port: "0",
  unixsocketperm: "700",
  save: "",
  appendonly: "no",
  "maxmemory-policy": "noeviction",
};

/** Starts the private Redis unless it runs, and gives its URL once it takes connections. */
export async function startRedis(home: string): Promise<string> {
  const socket = join(socketFolder(home), "redis.sock");
  if (!pidOf(home, "redis")) {
    const settings = Object.entries({ ...serverSettings, unixsocket: socket });
    const options = settings.flatMap(([name, value]) => [`--${name}`, value]);
    await startDaemon(home, "redis", [findRedis().path, ...options], { LC_ALL: "C" });
  }
  await awaitDaemon(home, "redis", () => accepts(socket));
  return `redis://?path=${encodeURIComponent(socket)}`;
}

function accepts(path: string): Promise<boolean> {
  const socket = connect(path);
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
