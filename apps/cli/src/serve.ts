import { once } from "node:events";
import { readSettings } from "@muster/core/settings";
import { openStore, type Store } from "@muster/core/store/store";

export interface Service {
  stop(): Promise<void>;
}

/** The first of these signals asks for a clean stop. A second one ends the process at once. */
export function stopRequested(): Promise<unknown> {
  return Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
}

/** Runs an app in the foreground, and drains it when asked to stop. */
export async function serve(start: (store: Store) => Service | Promise<Service>): Promise<void> {
  const stopping = stopRequested();
  const store = await openStore(readSettings());
  try {
    const service = await start(store);
    await stopping;
    store.log.info("stopping");
    await service.stop();
  } finally {
    await store.close();
  }
}
