import type { WebhookRow } from "@muster/schema/tables/webhooks";
import { LEASE } from "../legacy-sql.ts";
import type { Context, Runtime } from "../runtime/context.ts";
import { systemContext } from "../runtime/system.ts";
import { takeTurn } from "./turn.ts";

function leaseDueWebhooks({ sql, now }: Context): Promise<WebhookRow[]> {
  return sql<WebhookRow[]>`
    update webhooks set lease = gen_random_uuid(), leased_until = now() + ${LEASE}::interval
    where name in (
      select name from webhooks
      where not paused and target is not null and (retry_at > ${now}) is not true and (leased_until > now()) is not true
        and (position < (select max(position) from events where position is not null)
          or exists (select from events where position is null))
      for no key update skip locked)
    returning *`;
}

/** Gives each webhook with events waiting a turn of its own, so that none waits for another. Resolves once stopped. */
export async function sendWebhooksUntil(runtime: Runtime, signal: AbortSignal): Promise<void> {
  const turns = new Set<Promise<unknown>>();
  const warn = (err: unknown): void => runtime.log.warn({ err }, "could not send webhooks");
  const startTurns = async (): Promise<void> => {
    const [context, began] = [systemContext(runtime, "sweep"), performance.now()];
    for (const webhook of await leaseDueWebhooks(context)) {
      const turn = takeTurn(context, { webhook, began, signal })
        .catch(warn)
        .finally(() => turns.delete(turn));
      turns.add(turn);
    }
  };
  const look = async (): Promise<boolean> => {
    await startTurns().catch(warn);
    return false;
  };
  await runtime.committed.until(look, Number.POSITIVE_INFINITY, signal);
  await Promise.all(turns);
}
