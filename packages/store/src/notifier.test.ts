import { expect, onTestFinished, test, vi } from "vitest";
import { Notifier } from "./notifier.ts";

test("a waiter leaves as soon as its signal aborts, without waiting for its next look", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const stopping = new AbortController();
  const look = vi.fn(async () => {
    setImmediate(() => stopping.abort());
    return false;
  });
  await new Notifier({ listen: async () => {} } as never, "any").until(look, Number.POSITIVE_INFINITY, stopping.signal);
  expect(look).toHaveBeenCalledOnce();
});
