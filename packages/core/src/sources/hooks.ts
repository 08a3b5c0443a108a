import { createHash } from "node:crypto";
import { after, DAY, MusterError } from "@muster/schema";
import { isWebhook, type WebhookType } from "@muster/schema/source-types";
import type { SourceRow } from "@muster/schema/tables/sources";
import type { HookRequest } from "@muster/sources/hooks/proof";
import { isForm, type Sender, senders } from "@muster/sources/hooks/senders";
import { unseal } from "../secrets.ts";
import type { Context } from "../store/context.ts";
import { json } from "../store/database.ts";
import type { Store } from "../store/store.ts";

/** Longer than any sender retries or lets a delivery be sent again. */
const RECEIPTS_KEPT = 7 * DAY;
/** Writing to a source's row for each delivery would make them all wait in one line. */
const SUCCESS_NOTED_EVERY = 1000;

interface Hook {
  id: number;
  type: WebhookType;
  sender: Sender;
  secret: string;
  successNotedAt: number;
  unnotedRefusals: number;
}

/** Takes in webhooks. It remembers each source, so that a delivery costs one statement, which also proves it current. */
export class Hooks {
  readonly #store: Store;
  readonly #known = new Map<string, Hook>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Resolves once the delivery is committed, or with the answer to a handshake. */
  async receive(name: string, request: HookRequest): Promise<object | undefined> {
    const known = this.#known.get(name);
    const isRoutine = known && !known.sender.check(request, known.secret) && !known.sender.handshake?.(request.body);
    if (isRoutine && (await this.#storeIfNew(known, request.body))) return undefined;

    const hook = await this.#load(name);
    const fault = hook.sender.check(request, hook.secret);
    if (fault) {
      await this.#noteRefusal(hook, fault);
      throw new MusterError("unauthorized", fault);
    }
    const answer = hook.sender.handshake?.(request.body);
    if (!answer) await this.#storeIfNew(hook, request.body);
    await this.#noteSuccess(hook);
    return answer;
  }

  async #load(name: string): Promise<Hook> {
    const [source] = await this.#store.pool<SourceRow[]>`
      select id, type, sealed_secret from sources where name = ${name.replaceAll("\0", " ")}`;
    if (!source?.sealed_secret || !isWebhook(source.type)) {
      this.#known.delete(name);
      throw new MusterError("not_found", 'No webhook has this name. "muster source list" shows their addresses.');
    }
    const known = this.#known.get(name);
    if (known?.id === source.id) return known;
    const { id, type } = source;
    const secret = unseal(this.#store, source.sealed_secret);
    const hook = { id, type, sender: senders[type], secret, successNotedAt: 0, unnotedRefusals: 0 };
    this.#known.set(name, hook);
    return hook;
  }

  /** Stores nothing if the delivery came before, or if its source is gone. */
  async #storeIfNew(hook: Hook, body: Buffer): Promise<boolean> {
    const { pool: sql, dispatcher } = this.#store;
    const now = this.#store.now();
    const hints = json(sql, { format: isForm(body) ? "form" : "json", sender: hook.type });
    const digest = hook.sender.repeatsItself
      ? null
      : createHash("sha256").update(`${hook.id}:`).update(body).digest("base64");
    const { count } = await sql`
      with receipt as (
        insert into receipts select ${digest}::text, ${now} where ${digest !== null} on conflict do nothing returning 1)
      insert into deliveries (name, bytes, hints, added_by, shared, received_at)
      select name, ${body}, ${hints}, member, shared, ${now} from sources
      where id = ${hook.id} and (${digest === null} or exists (select from receipt))`;
    if (!count) return false;
    dispatcher.nudge();
    await this.#noteSuccess(hook);
    return true;
  }

  async #noteSuccess(hook: Hook): Promise<void> {
    if (Date.now() - hook.successNotedAt < SUCCESS_NOTED_EVERY) return;
    hook.successNotedAt = Date.now();
    await this.#store.pool`
      update sources set status = 'ok', last_success_at = ${this.#store.now()} where id = ${hook.id}`;
  }

  /** Anyone can cause a refusal, so those that come during a write are left for its writer. */
  async #noteRefusal(hook: Hook, fault: string): Promise<void> {
    if (hook.unnotedRefusals++ > 0) return;
    try {
      while (hook.unnotedRefusals > 0) {
        const count = hook.unnotedRefusals;
        await this.#store.pool`
          update sources set status = 'failing', refused = least(refused + ${count}, 1e9),
            last_error = ${`Refused a request. ${fault}`}, last_error_at = ${this.#store.now()}
          where id = ${hook.id}`;
        hook.unnotedRefusals -= count;
      }
    } finally {
      hook.unnotedRefusals = 0;
      hook.successNotedAt = 0;
    }
  }
}

export async function pruneReceipts({ sql, now }: Context): Promise<void> {
  await sql`delete from receipts where received_at < ${after(now, -RECEIPTS_KEPT)}`;
}
