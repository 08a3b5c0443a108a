import { type Extracted, extractPrompt, type Passage } from "@muster/agents/extract/prompt";
import { checkMention, isMention, passagesOf, withMentions } from "@muster/agents/extract/review";
import { toCandidates } from "@muster/agents/fuse/candidates";
import { bySourceOrder } from "@muster/agents/order";
import type { Candidate } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";
import { uniqBy } from "es-toolkit";
import { fuseCandidates } from "../fusion/fuse.ts";
import { LONG_INPUT } from "../runs/deliveries.ts";
import type { SystemContext } from "../runtime/context.ts";
import { type Extractable, toSignal } from "../signals/extract.ts";
import { loadSettings } from "../team.ts";
import { countFused, type Review, type Ruling, type Scope, type Subject } from "./review.ts";

const CHARACTERS_IN_A_CALL = 6000;
const MENTIONS_IN_A_PASSAGE = 8;

type Reading = Subject & Pick<Extractable, "id" | "revision"> & { passage: Passage };

async function optionsOf(context: SystemContext, { since }: Scope): Promise<{ zone: string; since?: string }> {
  return { zone: (await loadSettings(context)).zone, since: since ?? undefined };
}

/** A model reads only the opening of a long signal, so no more of it is loaded. */
async function loadOpenings(context: SystemContext, ids: number[]): Promise<Extractable[]> {
  return (await context.store.signals.withIds(ids)).map((row) => ({ ...row, body: row.body.slice(0, LONG_INPUT) }));
}

async function foundIn({ store }: SystemContext, ids: number[]): Promise<Map<number, Candidate[]>> {
  const found = (await store.candidates.ofSignals(ids))
    .map(({ data }) => data)
    .filter(({ state }) => state !== "dismissed");
  return Map.groupBy(found.sort(bySourceOrder), ({ signal }) => signal);
}

async function applyTo(context: SystemContext, asked: Reading, items: Extracted[], scope: Scope): Promise<Ruling[]> {
  const { reviews } = context.store;
  const [row] = await loadOpenings(context, [asked.id]);
  if (row?.revision !== asked.revision || row.owner !== asked.owner) return [];
  const checked = items.slice(0, MENTIONS_IN_A_PASSAGE).map((item) => checkMention(item, toSignal(row), mailText));
  const accepted = checked.flatMap((result) => result.accepted ?? []);
  const mentions = uniqBy([...(row.mentions ?? []), ...accepted], ({ quote }) => quote);
  const options = await optionsOf(context, scope);
  const before = (await foundIn(context, [row.id])).get(row.id) ?? [];
  const findings = withMentions(before, mentions, toSignal(row), { ...options, now: row.received_at, mailText });
  const origin = { signal: row.id, owner: row.owner, started: row.started };
  const placedAs = new Map(before.map((candidate) => [candidate.slot, candidate]));
  const changed = toCandidates(
    toSignal(row),
    findings.filter(({ role }) => role !== "remark"),
    origin,
  )
    .filter(
      ({ slot, assignee, due }) =>
        !placedAs.has(slot) || placedAs.get(slot)?.assignee !== assignee || placedAs.get(slot)?.due !== due,
    )
    .map((candidate) => ({ ...candidate, marks: placedAs.get(candidate.slot)?.marks ?? candidate.marks }));
  const followed = changed.length > 0;
  if (followed) {
    await reviews.saveMentions(row.id, mentions);
    // A mention withdraws no candidate, so it is enough to place those that it changed.
    await countFused(context, scope, await fuseCandidates(context, changed, { isPart: true }));
  }
  const confidences = changed.map(({ confidence }) => confidence);
  return [
    {
      task_ids: await reviews.tasksOfSignal(row.id),
      signal_ids: [row.id],
      input: asked.passage,
      output: accepted,
      reasons: [
        followed ? "It adds to what the rules found." : "It adds nothing to what the rules found.",
        ...checked.flatMap(({ rejected }) => rejected ?? []),
      ],
      confidence: followed ? Math.max(...confidences) : null,
      followed,
    },
  ];
}

export const extractReview: Review<Reading, Passage[], Extracted> = {
  prompt: extractPrompt,
  input: (batch) => batch.map(({ passage }) => passage),

  async subjects(context, scope) {
    const options = await optionsOf(context, scope);
    const rows = await loadOpenings(context, await context.store.reviews.proseSignals(scope.run));
    const foundBySignal = await foundIn(
      context,
      rows.map(({ id }) => id),
    );
    return rows
      .sort((a, b) => a.id - b.id)
      .flatMap((row) => {
        const { id, revision, owner, received_at: now } = row;
        // Without the model's own additions, a resumed review asks the same again and is answered from the cache.
        const found = (foundBySignal.get(id) ?? []).filter((finding) => !isMention(finding));
        return passagesOf(toSignal(row), found, { ...options, now, mailText }).map((passage) => {
          const load = JSON.stringify(passage).length / CHARACTERS_IN_A_CALL;
          return { id, revision, owner, passage, load };
        });
      });
  },

  async apply(context, batch, items, scope) {
    await context.store.locks.fusionAndLinks();
    await context.store.reviews.lockSignals(batch.map(({ id }) => id));
    const rulings: Ruling[] = [];
    for (const [index, asked] of batch.entries()) {
      const own = items.filter(({ passage }) => passage === index + 1);
      rulings.push(...(await applyTo(context, asked, own, scope)));
    }
    return rulings;
  },
};
