import { once } from "node:events";
import { type AddressInfo, createServer, isIPv6 } from "node:net";
import { MusterError, messageOf } from "@muster/schema/errors";

const loopbackOfWildcard: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };
const ANSWER_TIMEOUT_MS = 2000;

/** Checks that the API could listen here, and gives the port: any free one for port 0. */
export async function freePort(host: string, port: number): Promise<number> {
  const probe = createServer();
  try {
    await once(probe.listen(port, host), "listening");
    const address = probe.address() as AddressInfo;
    await once(probe.close(), "close");
    return address.port;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") {
      throw new MusterError("conflict", `Port ${port} on ${host} is taken. Free it, or set MUSTER_PORT to another.`);
    }
    throw new MusterError(
      "invalid",
      `Muster cannot listen on ${host}, port ${port} (${messageOf(error)}). Check MUSTER_HOST and MUSTER_PORT.`,
    );
  }
}

/** Where a client on this machine finds an API that listens on `host`. */
export function localUrl(host: string, port: number): string {
  const reachable = loopbackOfWildcard[host] ?? host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}

/** The API answers 200 without Redis too, since it still takes captures then. */
export async function apiIsReady(url: string): Promise<boolean> {
  return Boolean((await readinessOf(url)).redis);
}

/** The API is ready, and sees a worker at work. A backlog does not count against that. */
export async function stackIsReady(url: string): Promise<boolean> {
  const { redis, worker } = await readinessOf(url);
  return Boolean(redis && worker);
}

function readinessOf(url: string): Promise<{ redis?: boolean; worker?: boolean }> {
  return fetch(`${url}/readyz`, { signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) })
    .then((response) => response.json() as Promise<object>)
    .catch(() => ({}));
}
