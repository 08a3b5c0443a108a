import { setTimeout as sleep } from "node:timers/promises";
import { after, backOff, HOUR, type JournalEvent, MusterError } from "@muster/schema";
import type { WebhookAttempt, WebhookFormat } from "@muster/schema/operations/webhooks";
import type { WebhookRow } from "@muster/schema/tables";
import { isOutage } from "@muster/store/faults";
import type { Job, JobKind } from "../jobs.ts";
import { readEvents } from "../journal/journal.ts";
import { type Context, type SystemContext, transact } from "../runtime/context.ts";
import { systemContext } from "../runtime/system.ts";
import { unseal } from "../secrets.ts";
import { type Message, type Outcome, post, signedMessage } from "./post.ts";
import { slackMessage } from "./slack.ts";

/** No message is begun later than this into a job. After a crash, what that job sent is sent again. */
const JOB_TIME = 4000;
const EVENTS_IN_A_JOB = 200;
const ATTEMPTS_KEPT = 1000;
const GONE = 410;

/** The address is a secret too: it may hold a password, and Slack's is all that a stranger needs to post. */
export interface Target {
  url: string;
  secret: string | null;
}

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

interface Progress {
  position: number;
  attempts: WebhookAttempt[];
  failure?: Outcome;
}

/** Sends a webhook its next events in order, up to the first failure. */
export const webhookJob: JobKind<WebhookRow> = {
  queue: "webhooks",
  topic: (store) => store.webhooks,
  async run(webhook, job) {
    const context = systemContext(job.runtime, "sweep");
    const progress: Progress = { position: webhook.position, attempts: [] };
    await send(context, webhook, job, progress).catch((err) => {
      job.runtime.log.warn({ err, webhook: webhook.name }, "could not make a webhook's message");
      const error =
        err instanceof MusterError ? err.message : "Muster could not make the message. Its log has the cause";
      if (!isOutage(err)) progress.failure = { status: null, error };
    });
    await transact(context, (inTransaction) => save(inTransaction, webhook, job, progress));
  },
};

async function send(context: Context, webhook: WebhookRow, job: Job, progress: Progress): Promise<void> {
  const { runtime, claimedAt, stopping: signal } = job;
  const target: Target = JSON.parse(unseal(runtime, webhook.target as string));
  const { compose, pause } = formats[webhook.format];
  const { types, position } = webhook;
  const { events, reached } = await readEvents(context, { after: position, limit: EVENTS_IN_A_JOB, types });
  for (const event of events) {
    const message = await compose(context, event, target);
    if (message) {
      const start = performance.now();
      if (start - claimedAt > JOB_TIME) return;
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

async function save({ store }: SystemContext, webhook: WebhookRow, job: Job, progress: Progress): Promise<void> {
  const { position, attempts, failure } = progress;
  const failures = (position > webhook.position ? 0 : webhook.failures) + (failure ? 1 : 0);
  const error = failure?.error ?? (failures ? webhook.error : null);
  const asked = Math.min(failure?.retryAfter ?? 0, HOUR);
  const retry_at = failure ? after(job.runtime.now(), backOff(failures, { asked })) : null;
  const paused = failure?.status === GONE;
  await store.webhooks.saveIfLeased([{ lease: job.lease, position, failures, error, retry_at, paused }]);
  // The attempts are logged even if a replay has revoked the lease, but not if the webhook is gone.
  if (!attempts.length || !(await store.webhooks.renewIfHeld(webhook.name, job.lease))) return;
  await store.webhooks.logAttempts(attempts.map((attempt) => ({ webhook: webhook.name, ...attempt })));
  await store.webhooks.pruneAttempts(webhook.name, ATTEMPTS_KEPT);
}
