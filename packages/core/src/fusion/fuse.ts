import { extractItem } from "@muster/agents/extract/extract";
import { type Board, DISMISSAL_STANDS, indexKeys, wanted } from "@muster/agents/fuse/board";
import { fuse, isMuted, MUTED } from "@muster/agents/fuse/fuse";
import { liftedBlockers } from "@muster/agents/fuse/naming";
import { markRepeats, mayBeRepeat, type Placement } from "@muster/agents/fuse/repeats";
import { STRONG_MATCH } from "@muster/agents/fuse/resemblance";
import { fuseReview, type TalkReview } from "@muster/agents/fuse/reviewed";
import { type Fusion, finalPlacements } from "@muster/agents/fuse/working-board";
import { after, type Candidate, isClosed, isHidden } from "@muster/schema";
import type { Store } from "@muster/store/store";
import { chunk, omit, uniq, uniqBy } from "es-toolkit";
import { LRUCache } from "lru-cache";
import { type Context, type SystemContext, transact } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { CANDIDATES_IN_A_PART, toMessage } from "../signals/extract.ts";
import type { OwnFields } from "../tasks/own-fields.ts";
import { loadSettings, loadTeam } from "../team.ts";
import { linkUnlessCycle, unlinkLifted } from "./links.ts";
import { mergeTask } from "./merge.ts";
import { TouchedTasks } from "./touched.ts";

interface Fused {
  created: number;
  merged: number;
}

interface Options {
  /** What new tasks start with. */
  preset?: Partial<OwnFields>;
  /** These are only some of one signal's candidates. */
  isPart?: boolean;
}

/** Places candidates, given in fusion order, in tasks. Holds the fusion lock until the transaction ends. */
export async function fuseCandidates(
  given: Context,
  candidates: Candidate[],
  { preset = {}, isPart = false }: Options = {},
): Promise<Fused> {
  if (!candidates.length) return { created: 0, merged: 0 };
  const context = asSystem(given);
  const { store, now } = context;
  await store.locks.fusion();
  const [board, { directory }] = await Promise.all([loadBoard(context, candidates, isPart), loadTeam(context)]);
  return saveFusion(context, board, fuse(candidates, board, { now, directory, isPart }), preset);
}

/** Puts a language model's findings in the place of the earlier ones. The caller holds the locks on fusion and links. */
export async function fuseTalkReview(context: SystemContext, review: TalkReview): Promise<Fused> {
  const named = [...[...review.about.values()].map(({ task }) => task), ...review.joins.flat()];
  const [board, { directory }] = await Promise.all([
    loadBoard(context, review.candidates, false, named),
    loadTeam(context),
  ]);
  return saveFusion(context, board, fuseReview(review, board, { now: context.now, directory }), {});
}

async function saveFusion(
  context: SystemContext,
  board: Board,
  fusion: Fusion,
  preset: Partial<OwnFields>,
): Promise<Fused> {
  const { store } = context;
  const touched = new TouchedTasks(board, fusion);
  const lifted = liftedBlockers(board, fusion);

  if (lifted.length || fusion.links.length || fusion.merged.length) await store.locks.links();
  await Promise.all([
    savePlacements(context, markRepeats(board, finalPlacements(fusion))),
    fusion.created.length && store.tasks.takeIds(fusion.created.length),
  ]);
  touched.link(await unlinkLifted(context, lifted));
  touched.link((await linkUnlessCycle(context, fusion.links)).added);
  for (const merge of fusion.merged) touched.merge(merge, await mergeTask(context, merge));
  await touched.save(context, preset);

  const mergedAtOnce = fusion.merged.filter(({ from }) => from >= board.next_id).length;
  return { created: fusion.created.length - mergedAtOnce, merged: fusion.joined + fusion.merged.length };
}

export async function savePlacements(context: Context, placed: Placement[]): Promise<void> {
  const { candidates } = asSystem(context).store;
  const rows = placed.map(({ candidate, task, likeness = null }) => ({
    signal_id: candidate.signal,
    slot: candidate.slot,
    task_id: task,
    owner: candidate.owner,
    hidden: isHidden(candidate.role),
    // Its matches have done their work, and may name private signals.
    data: candidate.marks.same ? { ...candidate, marks: omit(candidate.marks, ["same"]) } : candidate,
    likeness,
  }));
  const keys = placed.flatMap(({ candidate, task, keys }) =>
    task === null && candidate.role !== "remark" ? [] : keyRows(candidate, keys),
  );
  // Captures that have left their task lose their keys, or every further repeat would look them all up.
  const repeats = placed.flatMap(({ candidate, task }) =>
    task === null && mayBeRepeat(candidate) ? keyRows(candidate) : [],
  );
  // First, since another candidate of the same signal may keep a key.
  if (repeats.length) await candidates.removeKeys(repeats);
  await Promise.all([candidates.save(rows), candidates.addKeys(keys)]);
}

function keyRows(candidate: Candidate, keys = indexKeys(candidate)): { key: string; signal_id: number }[] {
  return keys.map((key) => ({ key, signal_id: candidate.signal }));
}

/** One fusion after another loads the same recent tasks, and Fuse remembers what it has unpacked of a candidate. */
const parsed = new LRUCache<string, Candidate[]>({
  maxSize: 2 ** 23,
  sizeCalculation: (_, json) => json.length,
  memoMethod: (json) => JSON.parse(json),
});

/** The tasks that these candidates could join, and no others. The caller holds the fusion lock. */
export async function loadBoard(
  { store, now }: SystemContext,
  placing: Candidate[],
  isPart: boolean,
  also: number[] = [],
): Promise<Board> {
  const { keys, tasks: mentioned, recent, dismissed } = wanted(placing);
  const named = [...mentioned, ...also];
  const [recentIds, dismissedIds, redirects, loose, mutes, next_id] = await Promise.all([
    recent ? recentTasks(store, recent) : [],
    dismissed ? store.candidates.dismissedHiddenTasks(after(now, -DISMISSAL_STANDS)) : [],
    store.merges.survivors(named),
    store.candidates.looseRemarks(keys),
    store.candidates.activeMutes(now),
    store.tasks.lockNextId(),
  ]);
  const [signals, slots] = [uniq(placing.map(({ signal }) => signal)), placing.map(({ slot }) => slot)];
  const ids = [...named, ...redirects.map(({ survivor }) => survivor), ...recentIds, ...dismissedIds];
  const tasks = await store.candidates[isPart ? "boardTasksInSlots" : "boardTasks"](signals, slots, keys, ids);
  // The repeats that are sought by themselves, beside those that stand for the others.
  const repeats = tasks.some(({ has_repeats }) => has_repeats)
    ? await store.candidates[isPart ? "boardRepeatsInSlots" : "boardRepeats"](signals, slots, keys)
    : [];
  const repeatsOf = Map.groupBy(repeats, ({ task_id }) => task_id);
  const candidatesOf = (id: number, json: string | null): Candidate[] => {
    const [standing, sought] = [parsed.memo(json ?? "[]"), repeatsOf.get(id)?.map(({ data }) => data)];
    return sought ? uniqBy([...standing, ...sought], ({ signal, slot }) => `${signal} ${slot}`) : standing;
  };
  return {
    tasks: tasks.map((task) => ({ ...task, candidates: candidatesOf(task.id, task.candidates) })),
    redirects: new Map(redirects.map(({ id, survivor }) => [id, survivor])),
    ...{ loose, mutes, next_id },
  };
}

function recentTasks(store: Store, recent: NonNullable<ReturnType<typeof wanted>["recent"]>): Promise<number[]> {
  const { from, to, skip_tracker, subjects, lone } = recent;
  return store.candidates.recentTasks(from, to, skip_tracker, subjects, lone?.terms, lone?.subject, STRONG_MATCH);
}

/** An alert that a mute kept from its task may still fire when the mute ends, and its sender has nothing new to say. */
export async function endMutes(context: SystemContext): Promise<void> {
  const { store, now } = context;
  const keys = await store.candidates.endedMutes(now);
  if (!keys.length) return;
  const [muted, { zone }] = [new Set(keys), await loadSettings(context)];
  const firing = (await store.candidates.droppedFor(MUTED))
    .filter((candidate) => candidate.kind === "alert" && !isClosed(candidate.state) && isMuted(candidate, { muted }))
    .map(({ signal }) => signal);
  for (const signals of chunk(firing, CANDIDATES_IN_A_PART)) {
    await transact(context, async (inTransaction) => {
      await inTransaction.store.locks.fusion();
      const alerts = await inTransaction.store.signals.withIds(signals);
      const candidates = alerts.flatMap((alert) => extractItem(toMessage(alert), zone));
      await fuseCandidates(inTransaction, candidates);
    });
  }
  await store.candidates.deleteMutesIfEnded(keys, now);
}
