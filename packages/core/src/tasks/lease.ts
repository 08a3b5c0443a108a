import { randomUUID } from "node:crypto";
import { after, type Candidate, HOUR, type Instant, type Member, MINUTE, MusterError, taskKey } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables";
import { union, without } from "es-toolkit";
import type { Call } from "../runtime/call.ts";
import type { Context } from "../runtime/context.ts";
import { type OwnFields, overriding, UNHELD } from "./own-fields.ts";

const LEASE = 30 * MINUTE;
const LONGEST_CLAIM = 4 * HOUR;

export function hasExpired({ lease_until }: OwnFields, now: Instant): boolean {
  return lease_until !== null && lease_until <= now;
}

export function claimed({ caller, now }: Call, task: OwnFields): Partial<OwnFields> {
  return {
    holder: caller.name,
    claim_token: randomUUID(),
    claimed_at: now,
    lease_until: caller.kind === "agent" ? after(now, LEASE) : null,
    ousted: without(task.ousted, caller.name),
  };
}

/** Ends the claim. An agent that does not give it up itself has lost it. */
export function released({ actor }: Context, task: OwnFields): Partial<OwnFields> {
  const losers = task.holder !== null && task.holder !== actor && task.lease_until !== null ? [task.holder] : [];
  const status = task.overrides.status === "in_progress" ? overriding(task, { status: "todo" }) : {};
  return { ...UNHELD, ...status, ousted: union(task.ousted, losers) };
}

/** The later end that the actor's lease would get now, if any. */
export function renewedLease({ actor, now }: Context, task: OwnFields): Instant | undefined {
  const { holder, claimed_at, lease_until } = task;
  if (holder !== actor || !claimed_at || !lease_until || hasExpired(task, now)) return undefined;
  const end = after(now, Math.min(LEASE, Date.parse(claimed_at) + LONGEST_CLAIM - Date.parse(now)));
  return end > lease_until ? end : undefined;
}

export function heldBy({ id, holder }: TaskRow, wayOut: string): MusterError {
  return new MusterError("claim_lost", `${taskKey(id)} is held by ${holder}. ${wayOut}`, { holder });
}

/** Who may close a task or take it from its holder: the holder, a person, and if nobody holds it, any other agent. */
export function requireAuthority({ caller, now }: Call, task: TaskRow, token?: string): void {
  const isOwn = task.holder === caller.name;
  // A backup has no secrets, so a restored claim is known by its holder alone.
  const isRestored = isOwn && task.claim_token === null;
  const isStale = token !== undefined && token !== task.claim_token && task.closed_at === null && !isRestored;
  if (isStale || task.ousted.includes(caller.name) || (isOwn && hasExpired(task, now))) {
    throw new MusterError("claim_lost", `Your claim on ${taskKey(task.id)} has ended. Claim it again to go on.`);
  }
  if (task.holder !== null && !isOwn && caller.kind === "agent")
    throw heldBy(task, "Leave it to them, or ask a person.");
}

export const MAX_FAILURES = 3;
const AGENT_OK = "agent-ok";

type Offerable = Omit<TaskRow, "offered_to">;

/** A label from a source does not count: whoever files an issue can often choose its labels. */
function isVouchedFor({ created_by, overrides }: Offerable): boolean {
  return overrides.labels?.[AGENT_OK] ?? created_by !== null;
}

function isAssignedOnPurpose({ overrides }: Offerable, candidates: Candidate[]): boolean {
  const inTracker = candidates.some(({ role, assignee }) => assignee && (role === "item" || role === "review"));
  return inTracker || overrides.assignee !== undefined;
}

/** Who may take a task next, as one word that an index can hold. `?name` is an assignment that only prose made. */
export function offeredTo(
  task: Offerable,
  { blocked, candidates }: { blocked: boolean; candidates: Candidate[] },
): string | null {
  const isWaiting = blocked || task.waiting_on !== null || task.failures >= MAX_FAILURES;
  if (isWaiting || task.holder !== null || (task.status !== "todo" && task.status !== "backlog")) return null;
  if (task.assignee === null) return isVouchedFor(task) ? "anyone" : "people";
  return `${isVouchedFor(task) || isAssignedOnPurpose(task, candidates) ? "@" : "?"}${task.assignee}`;
}

/** The values of `offeredTo` that include a member. Outside text never starts an agent by itself. */
export function offersFor({ name, kind }: Pick<Member, "name" | "kind">): string[] {
  return ["anyone", `@${name}`, ...(kind === "person" ? ["people", `?${name}`] : [])];
}
