import { extractItem } from "@muster/agents/extract/extract";
import { fitOf, STRONG_MATCH } from "@muster/agents/fuse/resemblance";
import { termsOf } from "@muster/agents/fuse/wording";
import { loadBoard } from "@muster/core/fusion/fuse";
import { systemContext } from "@muster/core/runtime/system";

import { intersection } from "es-toolkit";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { issue, NOW, startMuster } from "./support/muster.ts";

const WORDS = "invoice coupon ledger parcel refund basket courier tariff voucher depot pallet receipt".split(" ");
const sentence = (minLength: number) =>
  fc.shuffledSubarray(WORDS, { minLength, maxLength: 6 }).map((words) => words.join(" "));
const texts = (seed: number, numRuns: number) =>
  fc.sample(fc.record({ title: sentence(1), body: sentence(0) }), { seed, numRuns });

test("a lone text's board has every task that fits it, and few others unless their details are unknown", async () => {
  const muster = await startMuster();
  const { sql: pool } = muster;
  await muster.run((await texts(1, 150)).map((text, number) => issue(number, text)));
  const stored = await pool`select task_id as id, data from candidates order by task_id`;
  const boardFor = async (candidate) =>
    (await loadBoard(systemContext(muster.runtime, "run"), [candidate])).tasks.map(({ id }) => id);
  const sought = (await texts(2, 40)).map((text) => {
    const signal = issue("new", { ...text, source: "another", id: "new", state: "open" });
    const [candidate] = extractItem({ signal, number: 0, owner: null, started: NOW, received_at: NOW }, "UTC");
    const ours = termsOf(candidate);
    const sharing = stored.filter(({ data }) => intersection(termsOf(data).subject, ours.subject).length);
    const fitting = sharing.filter(({ data }) => fitOf(ours, termsOf(data)) >= STRONG_MATCH);
    return { candidate, sharing: sharing.map(({ id }) => id), fitting: fitting.map(({ id }) => id) };
  });

  const boards = await Promise.all(sought.map(({ candidate }) => boardFor(candidate)));
  expect(sought.flatMap(({ fitting }) => fitting).length).toBeGreaterThan(100);
  expect(boards).toEqual(sought.map(({ fitting }) => expect.arrayContaining(fitting)));
  expect(boards.flat().length).toBeLessThan(sought.flatMap(({ sharing }) => sharing).length);

  await pool`update tasks set details = null`;
  for (const { candidate, sharing } of sought) expect(await boardFor(candidate)).toEqual(sharing);
});
