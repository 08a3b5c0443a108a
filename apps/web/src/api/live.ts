import { delay } from "es-toolkit";
import { createShared } from "../kit/shared.ts";
import { queries, refresh } from "./read.ts";

const SHORTEST_PAUSE = 200;
const RETRY_AFTER = 1500;

export const isCutOff = createShared(false);

let isBehind = false;
let isCatchingUp = false;

/** One round of reads at a time, with pauses that grow with their cost, so that an import cannot swamp the server. */
async function catchUp(): Promise<void> {
  isBehind = true;
  if (isCatchingUp) return;
  isCatchingUp = true;
  while (isBehind) {
    // A first read that is under way is not started again, and may be from before the change.
    isBehind = queries.isFetching({ predicate: ({ state }) => state.data === undefined }) > 0;
    const began = performance.now();
    await refresh();
    await delay(Math.max(SHORTEST_PAUSE, performance.now() - began));
  }
  isCatchingUp = false;
}

/**
 * Keeps the screen current until the returned function is called. Each new connection reads the screen afresh, which
 * costs the same however much was missed. A hidden tab holds none, since a browser allows only six to a server.
 */
export function followJournal(): () => void {
  let stream: EventSource | undefined;
  let retry: number | undefined;

  function disconnect(): void {
    clearTimeout(retry);
    stream?.close();
  }

  function connect(): void {
    disconnect();
    if (document.hidden) return;
    stream = new EventSource("/events/stream");
    stream.onmessage = catchUp;
    stream.onopen = () => {
      isCutOff.set(false);
      catchUp();
    };
    stream.onerror = () => {
      disconnect();
      isCutOff.set(true);
      // A stream does not say why it failed, and the session may have ended.
      queries.invalidateQueries({ queryKey: ["member_me"] }, { cancelRefetch: false });
      retry = setTimeout(connect, RETRY_AFTER);
    };
  }

  const listening = new AbortController();
  document.addEventListener("visibilitychange", connect, listening);
  addEventListener("online", connect, listening);
  connect();
  return () => {
    listening.abort();
    disconnect();
  };
}
