import { MusterError } from "@muster/schema";
import type { Webhook } from "@muster/schema/operations/webhooks";
import type { Context } from "../runtime/context.ts";
import { NO_TARGET } from "./target.ts";

/** One or two failures are the weather. */
const FAILURES_WORTH_A_WARNING = 3;

export function listWebhooks({ sql }: Context, name?: string): Promise<Webhook[]> {
  return sql<Webhook[]>`
    select name, format, host, types,
      case when paused or target is null then 'paused' when failures > 0 then 'failing' else 'ok' end as state,
      position, greatest(0, (select max(position) from events where position is not null) - position) as waiting,
      failures, case when target is null then ${NO_TARGET} else error end as error, retry_at, created_at
    from webhooks ${name ? sql`where name = ${name}` : sql``} order by name`;
}

export async function requireWebhook(context: Context, name: string): Promise<Webhook> {
  const [webhook] = await listWebhooks(context, name);
  if (!webhook) throw new MusterError("not_found", `There is no webhook named ${name}. See: muster webhook list`);
  return webhook;
}

export async function webhookWarnings(context: Context): Promise<string[]> {
  return (await listWebhooks(context)).flatMap(({ name, state, failures, error }) => {
    if (error === NO_TARGET) return `Webhook ${name} is paused. ${error}: muster webhook add ${name} URL --replace`;
    if (state === "paused")
      return `Webhook ${name} is paused, and its events wait. Resume it: muster webhook replay ${name}`;
    if (failures < FAILURES_WORTH_A_WARNING) return [];
    return `Webhook ${name} has failed ${failures} times in a row, and its events wait. See: muster webhook log ${name}`;
  });
}
