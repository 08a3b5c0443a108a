import type { AddressInfo } from "node:net";
import { publicUrlOf } from "@muster/core/settings";
import type { Store } from "@muster/core/store/store";
import { MusterError, messageOf } from "@muster/schema";
import { buildApp } from "./app.ts";

/** Listens where the store's settings say. Port 0 takes any free port. `stop` lets the requests under way finish. */
export async function startApi(store: Store): Promise<{ url: string; stop(): Promise<void> }> {
  const app = await buildApp(store);
  const { host, port } = store.settings;
  await app.listen({ host, port }).catch((error: unknown) => {
    throw new MusterError(
      "conflict",
      `Cannot listen on port ${port} of ${host}: ${messageOf(error)}. Set MUSTER_PORT.`,
    );
  });
  store.settings.port = (app.server.address() as AddressInfo).port;
  return { url: publicUrlOf(store.settings), stop: () => app.close() };
}
