import { once } from "node:events";
import { readSettings } from "@muster/core/settings";
import { openStore, type Store } from "@muster/core/store/store";

/** Less than the 30 seconds after which supervisors commonly kill. */
const DRAIN_TIME = 25_000;

export interface Service {
  stop(): Promise<void>;
}

/** The first of these signals asks for a clean stop. A second one ends the process at once. */
export function stopRequested(): Promise<unknown> {
  return Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
}

/** Runs an app in the foreground, and drains it when asked to stop. */
export async function serve(start: (store: Store) => Service | Promise<Service>): Promise<void> {
  // Node and libraries print their own warnings there, and the disk may be full.
  process.stderr.on("error", () => {});
  const stopping = stopRequested();
  const store = await openStore(readSettings());
  try {
    const service = await start(store);
    await stopping;
    store.log.info("stopping");
    setTimeout(() => {
      store.log.warn("could not drain in time; other processes will redo what was under way");
      process.exit(1);
    }, DRAIN_TIME).unref();
    await service.stop();
  } finally {
    await store.close();
  }
  // A consumer that lost Redis while it drained keeps its timers.
  process.exit();
}
