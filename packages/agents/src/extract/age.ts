import { DAY, type Due, dueInstant, type Instant, type Signal } from "@muster/schema";
import { deadlinesIn, resolveDeadline } from "./due.ts";
import type { MailText } from "./noise.ts";

export interface ExtractContext {
  zone: string;
  /** When the signal arrived. */
  now: Instant;
  /** Hidden work from before this makes no task. By default, 14 days before `now`. */
  since?: Instant;
  mailText: MailText;
}

export const TOO_OLD_AFTER = 14 * DAY;

export function isTooOld({ at }: Signal, { since, now }: Pick<ExtractContext, "since" | "now">): boolean {
  return Date.parse(at) < (since ? Date.parse(since) : Date.parse(now) - TOO_OLD_AFTER);
}

/** Age tells nothing of work whose deadline is still ahead. An explicit `since` applies regardless. */
export function isStillWanted(due: Due | undefined, { since, now, zone }: ExtractContext): boolean {
  return !since && !!due && dueInstant(due, zone) > now;
}

/** An archive of years would take hours to judge, and nearly all of it could make no task. */
export function mayMakeTask(signal: Signal, context: ExtractContext): boolean {
  if (!isTooOld(signal, context) || isStillWanted(signal.due, context)) return true;
  const deadlines = context.since ? [] : deadlinesIn(`${signal.title}\n${signal.body}`);
  return deadlines.some((words) => isStillWanted(resolveDeadline(words, signal.at, context.zone), context));
}
