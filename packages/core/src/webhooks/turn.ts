import { setTimeout as sleep } from "node:timers/promises";
import { after, HOUR, type JournalEvent, MINUTE, MusterError } from "@muster/schema";
import type { WebhookAttempt, WebhookFormat } from "@muster/schema/operations/webhooks";
import type { WebhookRow } from "@muster/schema/tables/webhooks";
import { isOutage } from "@muster/store/faults";
import { clamp } from "es-toolkit";
import { readEvents } from "../journal/journal.ts";
import type { Fragment, Sql } from "../legacy-sql.ts";
import { insertRows, keepLeased } from "../legacy-sql.ts";
import { type Context, transact } from "../runtime/context.ts";
import { type Message, type Outcome, post } from "./post.ts";
import { slackMessage } from "./slack.ts";
import { signedMessage } from "./standard.ts";
import { openTarget, type Target } from "./target.ts";

/** No message is begun later than this into a turn. After a crash, what that turn sent is sent again. */
const TURN_TIME = 4000;
const EVENTS_IN_A_TURN = 200;
const ATTEMPTS_KEPT = 1000;
const LONGEST_BACK_OFF = 10 * MINUTE;
const GONE = 410;

interface Format {
  /** Nothing, for an event that this kind of receiver is not told of. */
  compose(context: Context, event: JournalEvent, target: Target): Promise<Message | undefined>;
  /** Between two messages, in milliseconds. */
  pause?: number;
}

const formats: Record<WebhookFormat, Format> = {
  standard: { compose: async (_, event, { secret }) => signedMessage(event, secret as string) },
  slack: { compose: slackMessage, pause: 1000 },
};

export interface Turn {
  webhook: WebhookRow;
  /** When its lease was asked for, by `performance.now`. */
  began: number;
  signal: AbortSignal;
}

interface Progress {
  position: number;
  attempts: WebhookAttempt[];
  failure?: Outcome;
}

/** Sends a leased webhook its next events in order, up to the first failure, and gives the lease back. */
export async function takeTurn(context: Context, turn: Turn): Promise<void> {
  const progress: Progress = { position: turn.webhook.position, attempts: [] };
  using _ = keepLeased(context.runtime.pool, "webhooks", isStillOurs(context.sql, turn.webhook), "leased_until");
  try {
    await send(context, turn, progress);
  } catch (err) {
    context.runtime.log.warn({ err, webhook: turn.webhook.name }, "could not make a webhook's message");
    const error = err instanceof MusterError ? err.message : "Muster could not make the message. Its log has the cause";
    if (!isOutage(err)) progress.failure = { status: null, error };
  }
  await transact(context, (inTransaction) => saveIfLeased(inTransaction, turn.webhook, progress));
}

async function send(context: Context, { webhook, began, signal }: Turn, progress: Progress): Promise<void> {
  const { runtime } = context;
  const [target, { compose, pause }] = [openTarget(runtime, webhook), formats[webhook.format]];
  const { types, position } = webhook;
  const { events, reached } = await readEvents(context, { after: position, limit: EVENTS_IN_A_TURN, types });
  for (const event of events) {
    const message = await compose(context, event, target);
    if (message) {
      const start = performance.now();
      if (start - began > TURN_TIME) return;
      const outcome = await post(target.url, message, signal);
      const { status, error } = outcome;
      if (error && signal.aborted) return;
      const ms = Math.round(performance.now() - start);
      progress.attempts.push({ position: event.position, type: event.type, at: runtime.now(), status, error, ms });
      if (error) {
        progress.failure = outcome;
        return;
      }
      if (pause) await sleep(pause, undefined, { signal }).catch(() => {});
    }
    progress.position = event.position;
  }
  progress.position = reached;
}

/** A replay takes the lease's name away, and leaves its time for this turn to give back. */
function isStillOurs(sql: Sql, { name, lease }: WebhookRow): Fragment {
  return sql`name = ${name} and (lease = ${lease} or lease is null)`;
}

async function saveIfLeased({ sql, runtime }: Context, webhook: WebhookRow, progress: Progress): Promise<void> {
  const { name, lease } = webhook;
  const { position, attempts, failure } = progress;
  const failures = (position > webhook.position ? 0 : webhook.failures) + (failure ? 1 : 0);
  const state = {
    position,
    failures,
    error: failure?.error ?? (failures ? webhook.error : null),
    retry_at: failure ? after(runtime.now(), backOff(failures, failure.retryAfter)) : null,
    paused: failure?.status === GONE,
  };
  await sql`update webhooks set ${sql(state)} where name = ${name} and lease = ${lease}`;
  const released = await sql`update webhooks set lease = null, leased_until = null where ${isStillOurs(sql, webhook)}`;
  if (!released.count || !attempts.length) return;
  await insertRows(
    sql,
    "webhook_attempts",
    attempts.map((attempt) => ({ webhook: name, ...attempt })),
  );
  await sql`
    delete from webhook_attempts where webhook = ${name} and id <= (
      select id from webhook_attempts where webhook = ${name} order by id desc offset ${ATTEMPTS_KEPT} limit 1)`;
}

/** Doubles from a second, with jitter, unless the receiver asked for longer. */
function backOff(failures: number, asked = 0): number {
  const own = Math.min(1000 * 2 ** (failures - 1), LONGEST_BACK_OFF) * (0.75 + Math.random() / 4);
  return Math.round(clamp(asked, own, HOUR));
}
