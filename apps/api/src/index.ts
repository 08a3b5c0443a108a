import type { AddressInfo } from "node:net";
import type { Runtime } from "@muster/core/runtime/context";
import { publicUrlOf } from "@muster/core/settings";
import { MusterError, messageOf } from "@muster/schema";
import { buildApp } from "./app.ts";

/** Listens where the store's settings say. Port 0 takes any free port. `stop` lets the requests under way finish. */
export async function startApi(runtime: Runtime): Promise<{ url: string; stop(): Promise<void> }> {
  const app = await buildApp(runtime);
  const { host, port } = runtime.settings;
  await app.listen({ host, port }).catch((error: unknown) => {
    throw new MusterError(
      "conflict",
      `Cannot listen on port ${port} of ${host}: ${messageOf(error)}. Set MUSTER_PORT.`,
    );
  });
  runtime.settings.port = (app.server.address() as AddressInfo).port;
  return { url: publicUrlOf(runtime.settings), stop: () => app.close() };
}
