import { createHash } from "node:crypto";
import { senders } from "@muster/connectors";
import { isForm } from "@muster/connectors/webhook";
import { after, DAY } from "@muster/schema";
import type { WebhookType } from "@muster/schema/source-types";
import { uniqBy } from "es-toolkit";
import { json } from "../legacy-sql.ts";
import { batched } from "../runtime/batched.ts";
import type { Context, Runtime } from "../runtime/context.ts";

/** Longer than any sender retries or lets a delivery be sent again. */
const RECEIPTS_KEPT = 7 * DAY;

/** Stores one webhook's bodies. A lone one is written at once, and those that arrive meanwhile share the next commit. */
export class Inbox {
  readonly #runtime: Runtime;
  readonly #source: { id: number; type: WebhookType };

  constructor(runtime: Runtime, source: { id: number; type: WebhookType }) {
    this.#runtime = runtime;
    this.#source = source;
  }

  /** True once the body is committed, now or as an earlier delivery. False if the source is gone. */
  readonly add = batched(
    async (bodies: Buffer[]) => Array<boolean>(bodies.length).fill(await this.#insertIfNew(bodies)),
    (body) => body.length,
  );

  /** The bodies travel end to end in one parameter, since JSON would carry them less directly. */
  async #insertIfNew(bodies: Buffer[]): Promise<boolean> {
    const { keyed: sql, dispatcher, now } = this.#runtime;
    const { id, type } = this.#source;
    const { repeatsItself, alerting = false } = senders[type];
    let end = 0;
    const all = bodies.map((body) => {
      const start = end + 1;
      end += body.length;
      const digest = repeatsItself ? null : digestOf(id, body);
      return { start, length: body.length, digest, hints: { format: isForm(body) ? "form" : "json", sender: type } };
    });
    const parts = uniqBy(all, ({ digest, start }) => digest ?? start);
    const sources = await sql`
      with source as (select name, member, shared, ${now()}::timestamptz as at from sources where id = ${id}),
        parts as (
          select * from json_to_recordset(${json(sql, parts)}) as part (start int, length int, digest text, hints json)),
        fresh as (
          insert into receipts select digest, at from parts, source where digest is not null order by digest
          on conflict do nothing returning digest),
        stored as (
          insert into deliveries (name, bytes, hints, added_by, shared, received_at, alerting)
          select name, substr(${Buffer.concat(bodies)}::bytea, start, length), hints, member, shared, at, ${alerting}
          from parts, source where digest is null or digest in (select digest from fresh) order by start)
      select from source`;
    dispatcher.nudge();
    return sources.length > 0;
  }
}

function digestOf(source: number, body: Buffer): string {
  return createHash("sha256").update(`${source}:`).update(body).digest("base64");
}

export async function pruneReceipts({ sql, now }: Context): Promise<void> {
  await sql`delete from receipts where received_at < ${after(now, -RECEIPTS_KEPT)}`;
}
