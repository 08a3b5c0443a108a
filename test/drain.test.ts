import { once } from "node:events";
import { connect } from "node:net";
import { startApi } from "@muster/api";
import { createClient } from "@muster/schema/client";
import { expect, test, vi } from "vitest";
import { eventually, startMuster } from "./support/muster.ts";

test("a draining API answers the request under way, and waits for no idle connection", {
  timeout: 30_000,
}, async () => {
  const { runtime, token } = await startMuster({ worker: false });
  runtime.settings.port = 0;
  const { url, stop } = await startApi(runtime);
  const unused = connect(runtime.settings.port, "127.0.0.1").resume();
  const api = createClient({ url, token });
  const { id } = await api("run_start", { full: true });
  const waiting = vi.spyOn(runtime.runEnded, "until");
  const answer = api("run_show", { id, wait: 1 });
  await eventually(() => expect(waiting).toHaveBeenCalled());
  await Promise.all([stop(), once(unused, "close")]);
  expect(await answer).toMatchObject({ id, status: "queued" });
});
