import { randomInt } from "node:crypto";
import { freePort } from "@muster/cli/stack/address";

const SPAN = 1500;
/** Each worker has a span of its own, below the ports that the system hands out. */
const first = 20_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 8) * SPAN;
let turn = randomInt(SPAN);

/** For a server that starts later, or stops and comes back: a port from `listen(0)` could go to another test meanwhile. */
export async function sparePort(): Promise<number> {
  return freePort("127.0.0.1", first + (turn++ % SPAN)).catch((error) => {
    if (error.code !== "conflict") throw error;
    return sparePort();
  });
}
