import { after, HOUR, MINUTE } from "@muster/schema";
import type { Runtime } from "../runtime/context.ts";
import type { Failed } from "./attempts.ts";

const FAILURES_THAT_OPEN = 2;
const OPEN_FOR = MINUTE;
const LONGEST_REST = HOUR;

/** Why the breaker is open, if it is. */
export async function openBreaker({ pool, now }: Runtime, model: string): Promise<string | undefined> {
  const [open] = await pool<{ cause: string }[]>`
    select cause from model_breakers where model = ${model} and open_until > ${now()}`;
  return open?.cause;
}

/** Why a call may not go through. Once the rest is over, one caller passes as the probe, and the others wait on. */
export async function passBreaker(runtime: Runtime, model: string, timeout: number): Promise<string | undefined> {
  const now = runtime.now();
  const probe = await runtime.pool`
    update model_breakers set open_until = ${after(now, timeout)} where model = ${model} and open_until <= ${now}`;
  return probe.count ? undefined : openBreaker(runtime, model);
}

export async function noteSuccess({ pool }: Runtime, model: string): Promise<void> {
  await pool`delete from model_breakers where model = ${model}`;
}

/** A server that asks for a rest gets it from all workers, even after a single failure. */
export async function noteFailure({ pool, now }: Runtime, model: string, { cause, retryAfter }: Failed): Promise<void> {
  const asked = retryAfter ? after(now(), Math.min(retryAfter, LONGEST_REST)) : null;
  await pool`
    insert into model_breakers as breaker (model, failures, cause, open_until) values (${model}, 1, ${cause}, ${asked})
    on conflict (model) do update set failures = breaker.failures + 1, cause = excluded.cause,
      open_until = greatest(
        excluded.open_until,
        case when breaker.failures + 1 >= ${FAILURES_THAT_OPEN} then ${after(now(), OPEN_FOR)}::timestamptz end)`;
}
