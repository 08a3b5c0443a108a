import { passagesOf } from "@muster/agents/extract/passages";
import { type Extracted, extractPrompt, type Passage } from "@muster/agents/extract/prompt";
import { checkMention } from "@muster/agents/extract/review";
import { mailText } from "@muster/sources/mail/new-text";
import { isEqual, uniqBy } from "es-toolkit";
import { fuseCandidates } from "../fusion/fuse.ts";
import { json, lock } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { candidatesOf, type Extractable, loadExtractable } from "../signals/extract.ts";
import { toSignal } from "../signals/rows.ts";
import { loadSettings } from "../team.ts";
import { countFused, type Review, type Ruling, type Scope, type Subject } from "./review.ts";

const CHARACTERS_IN_A_CALL = 6000;
const MENTIONS_IN_A_PASSAGE = 8;

type Reading = Subject & Pick<Extractable, "id" | "revision"> & { passage: Passage };

async function optionsOf(context: Context, { since }: Scope): Promise<{ zone: string; since?: string }> {
  return { zone: (await loadSettings(context)).zone, since: since ?? undefined };
}

async function applyTo(context: Context, asked: Reading, items: Extracted[], scope: Scope): Promise<Ruling[]> {
  const { sql } = context;
  const [row] = await loadExtractable(context, [asked.id]);
  if (row?.revision !== asked.revision || row.owner !== asked.owner) return [];
  const checked = items.slice(0, MENTIONS_IN_A_PASSAGE).map((item) => checkMention(item, toSignal(row), mailText));
  const accepted = checked.flatMap((result) => result.accepted ?? []);
  const mentions = uniqBy([...(row.mentions ?? []), ...accepted], ({ quote }) => quote);
  const options = await optionsOf(context, scope);
  const candidates = candidatesOf({ ...row, mentions }, options);
  const followed = !isEqual(candidates, candidatesOf(row, options));
  if (followed) {
    await sql`update signals set mentions = ${json(sql, mentions)} where id = ${row.id}`;
    await countFused(context, scope, await fuseCandidates(context, candidates));
  }
  const tasks = await sql<{ id: number }[]>`
    select distinct task_id as id from candidates where signal_id = ${row.id} and task_id is not null`;
  const confidences = candidates.filter(({ made_by }) => made_by).map(({ confidence }) => confidence);
  return [
    {
      task_ids: tasks.map(({ id }) => id),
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
    const prose = await context.sql<{ id: number }[]>`
      select id from signals where run_id = ${scope.run} and kind in ('email', 'meeting', 'message')`;
    const options = await optionsOf(context, scope);
    const rows = await loadExtractable(
      context,
      prose.map(({ id }) => id),
    );
    return rows
      .sort((a, b) => a.id - b.id)
      .flatMap((row) => {
        const { id, revision, owner, received_at: now } = row;
        // Without the model's own additions, a resumed review asks the same again and is answered from the cache.
        const found = candidatesOf({ ...row, mentions: null }, options);
        return passagesOf(toSignal(row), found, { ...options, now, mailText }).map((passage) => ({
          id,
          revision,
          owner,
          passage,
          load: JSON.stringify(passage).length / CHARACTERS_IN_A_CALL,
        }));
      });
  },

  async apply(context, batch, items, scope) {
    await lock(context.sql, "fusion");
    await context.sql`select from signals where id = any(${batch.map(({ id }) => id)}) order by id for update`;
    const rulings: Ruling[] = [];
    for (const [index, asked] of batch.entries()) {
      const own = items.filter(({ passage }) => passage === index + 1);
      rulings.push(...(await applyTo(context, asked, own, scope)));
    }
    return rulings;
  },
};
