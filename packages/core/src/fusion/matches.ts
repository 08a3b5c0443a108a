import { DISMISSAL_STANDS } from "@muster/agents/fuse/board";
import { FINDINGS_COMPARED, ITEMS_COMPARED, isFinding, markMatches } from "@muster/agents/fuse/matches";
import { builtInJudge } from "@muster/judge/built-in";
import { after, type Candidate } from "@muster/schema";
import type { SystemContext } from "../runtime/context.ts";

/** Compares candidates, given in fusion order, with each other and with recent tasks. It must run in no transaction. */
export async function findMatches({ store, runtime }: SystemContext, arriving: Candidate[]): Promise<void> {
  const [first] = arriving;
  if (!first || arriving.every(({ role }) => role === "remark")) return;
  const since = after(first.started, -DISMISSAL_STANDS);
  const stored = await Promise.all([
    store.candidates.ofRecentTalk(since, FINDINGS_COMPARED),
    arriving.some(isFinding) ? store.candidates.ofRecentItems(since, ITEMS_COMPARED) : [],
  ]);
  const bodiesOf = async (ids: number[]): Promise<Map<number, string>> =>
    new Map((await store.signals.openings(ids)).map(({ id, body }) => [id, body]));
  // An alert must reach the queue even where the judge cannot run.
  await markMatches(arriving, stored.flat(), { judge: builtInJudge, bodiesOf }).catch((err: unknown) =>
    runtime.log.error({ err }, "could not compare new work with recent talk"),
  );
}
