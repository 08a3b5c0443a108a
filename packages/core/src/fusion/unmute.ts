import { isMuted, MUTED } from "@muster/agents/fuse/fuse";
import { type Candidate, isClosed } from "@muster/schema";
import { chunk } from "es-toolkit";
import { lock } from "../legacy-sql.ts";
import { type Context, transact } from "../runtime/context.ts";
import { candidatesOf, loadExtractable } from "../signals/extract.ts";
import { CANDIDATES_IN_A_PART } from "../signals/extractions.ts";
import { loadSettings } from "../team.ts";
import { fuseCandidates } from "./fuse.ts";

/** An alert that a mute kept from its task may still fire when the mute ends, and its sender has nothing new to say. */
export async function endMutes(context: Context): Promise<void> {
  const { sql, now } = context;
  const keys = (await sql<{ key: string }[]>`select key from mutes where until <= ${now}`).map(({ key }) => key);
  if (!keys.length) return;
  const [muted, { zone }] = [new Set(keys), await loadSettings(context)];
  const dropped = await sql<{ data: Candidate }[]>`
    select data from candidates where task_id is null and not hidden and data ->> 'dropped' = ${MUTED} order by signal_id`;
  const firing = dropped.filter(
    ({ data }) => data.kind === "alert" && !isClosed(data.state) && isMuted(data, { muted }),
  );
  for (const some of chunk(firing, CANDIDATES_IN_A_PART)) {
    await transact(context, async (inTransaction) => {
      await lock(inTransaction.sql, "fusion");
      const alerts = await loadExtractable(
        inTransaction,
        some.map(({ data }) => data.signal),
      );
      await fuseCandidates(
        inTransaction,
        alerts.flatMap((alert) => candidatesOf(alert, { zone })),
      );
    });
  }
  await sql`delete from mutes where key = any(${keys}) and until <= ${now}`;
}
