import { isTalk, type Talk } from "@muster/agents/extract/conversations";
import { CONVERSATIONS_AT_ONCE, extractItem } from "@muster/agents/extract/extract";
import { setStoredSignalsAside } from "@muster/core/runs/deliveries";
import { isolating, type SystemContext } from "@muster/core/runtime/context";
import { isNews, loadConversations, loadRecentTalk, type Member } from "@muster/core/signals/conversations";
import { CANDIDATES_IN_A_PART, type StoredMessage, toMessage } from "@muster/core/signals/extract";
import { judgeTalk, type Parts } from "@muster/core/signals/extract-thread";
import { loadSettings } from "@muster/core/team";
import { mapInTurns } from "@muster/core/turns";
import { messageOf, runKey } from "@muster/schema";
import type { ExtractionRow } from "@muster/schema/tables";
import { mailText } from "@muster/sources/mail/new-text";
import { chunk, limitAsync, partition, uniqBy } from "es-toolkit";
import type { Attempt, Stage } from "../consumer.ts";

const CANDIDATES_IN_A_COMMIT = 1000;

/** The causes, by signal. */
type Failures = Map<number, string>;

export const extractStage: Stage = async (attempt) => {
  const failures: Failures = new Map();
  const save = async (context: SystemContext, rows: ExtractionRow[]): Promise<void> => {
    const saved = await isolating(context, rows, ({ store }, some) => store.extractions.insertUnlessForgotten(some));
    for (const { item, cause } of saved.failures) failures.set(item.signal_id, cause);
  };
  const counts = { candidates: 0, too_old: 0 };
  let unsaved = { rows: [] as ExtractionRow[], candidates: 0 };
  for await (const { row, isNew } of extractions(attempt, failures)) {
    const found = isNew ? row.candidates.filter(({ supports }) => !supports) : [];
    counts.candidates += found.filter(({ role, dropped }) => role !== "remark" && !dropped).length;
    counts.too_old += found.filter(({ too_old }) => too_old).length;
    unsaved.rows.push(row);
    unsaved.candidates += row.candidates.length;
    if (unsaved.candidates < CANDIDATES_IN_A_COMMIT) continue;
    await attempt.commit((context) => save(context, unsaved.rows));
    unsaved = { rows: [], candidates: 0 };
  }
  await attempt.finish(async (context) => {
    await save(context, unsaved.rows);
    await setStoredSignalsAside(context, failures);
    return { counts: { ...counts, rejected: failures.size } };
  });
};

interface Extraction {
  row: ExtractionRow;
  /** Its signal came with this run, and is no earlier message of a conversation. */
  isNew: boolean;
}

/** Works in no transaction, since a text may take longer than Postgres lets one wait. */
async function* extractions({ context, run, stage }: Attempt, failures: Failures): AsyncGenerator<Extraction> {
  const [signals, { zone }] = await Promise.all([
    context.store.signals.inChunk(stage.run, stage.chunk),
    loadSettings(context),
  ]);
  const fail = (messages: StoredMessage[], err: unknown): never[] => {
    context.runtime.log.error({ err, run_id: runKey(run.id) }, "set an item aside");
    for (const { number } of messages) failures.set(number, messageOf(err));
    return [];
  };
  function* rowsOf({ number, revision }: StoredMessage, parts: Parts, read_at: number): Generator<ExtractionRow> {
    for (const [part, unpack] of parts.entries()) {
      const candidates = unpack();
      if (read_at) for (const { marks } of candidates) marks.read_at = read_at;
      yield { run_id: run.id, signal_id: number, revision, read_at, part, parts: parts.length, candidates };
    }
  }

  const [talk, items] = partition(signals.map(toMessage), ({ signal }) => isTalk(signal));
  const rows = await mapInTurns(items, (item) => {
    try {
      const parts = chunk(extractItem(item, zone), CANDIDATES_IN_A_PART).map((part) => () => part);
      return [...rowsOf(item, parts, 0)];
    } catch (error) {
      return fail([item], error);
    }
  });
  yield* rows.flat().map((row) => ({ row, isNew: true }));
  const recent = run.mode === "full" && stage.chunk === 0 ? await loadRecentTalk(context) : [];
  if (talk.length + recent.length === 0) return;
  const brought = new Set(talk.map(({ number }) => number));
  const due = uniqBy([...talk, ...recent], ({ number }) => number);

  const options = { zone, since: run.since ?? undefined };
  const { conversations, read_at } = await loadConversations(context, due, { ...options, mailText });
  const judge = limitAsync(
    (one: Talk<Member>) =>
      judgeTalk(one, options).catch((error) =>
        fail(
          one.filter(({ number }) => brought.has(number)),
          error,
        ),
      ),
    CONVERSATIONS_AT_ONCE,
  );
  for (const [one, judged] of conversations.map((it) => [it, judge(it)] as const)) {
    for (const [at, parts] of (await judged).entries()) {
      const message = one[at] as Member;
      const isNew = brought.has(message.number);
      if (!isNews(one, at, isNew, () => parts.flatMap((unpack) => unpack()))) continue;
      for (const row of rowsOf(message, parts, read_at)) yield { row, isNew };
    }
  }
}
