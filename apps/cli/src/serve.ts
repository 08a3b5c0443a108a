import { once } from "node:events";
import type { Runtime } from "@muster/core/runtime/context";
import { openRuntime } from "@muster/core/runtime/runtime";
import { readSettings } from "@muster/core/settings";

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
export async function serve(start: (runtime: Runtime) => Service | Promise<Service>): Promise<void> {
  // Node and libraries print their own warnings there, and the disk may be full.
  process.stderr.on("error", () => {});
  const stopping = stopRequested();
  const runtime = await openRuntime(readSettings());
  try {
    const service = await start(runtime);
    await stopping;
    runtime.log.info("stopping");
    setTimeout(() => {
      runtime.log.warn("could not drain in time; other processes will redo what was under way");
      process.exit(1);
    }, DRAIN_TIME).unref();
    await service.stop();
  } finally {
    await runtime.close();
  }
  // A consumer that lost Redis while it drained keeps its timers.
  process.exit();
}
