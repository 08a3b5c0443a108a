import {
  type ApprovalStatus,
  type ApprovalSummary,
  approvalKey,
  dueInstant,
  type ErrorCode,
  type Instant,
  isWholeDay,
  MusterError,
  readInstant,
} from "@muster/schema";
import type { approvalOperations } from "@muster/schema/operations/approvals";
import type { Parsed } from "@muster/schema/operations/index";
import type { ApprovalRow } from "@muster/schema/tables";
import { record } from "../journal/journal.ts";
import { pageFrom, readNumberCursor } from "../paging.ts";
import { type Call, type Handlers, nothingIfAbsent } from "../runtime/call.ts";
import { requireTask } from "../tasks/find.ts";
import { loadSettings } from "../team.ts";
import { eventOf, expireApprovals, type FoundApproval, summarizeApproval } from "./approvals.ts";
import { bindPayload, displayOf } from "./payload.ts";

type Stage = ApprovalStatus | "consumed";

const WHAT_NEXT: Record<Stage, string> = {
  pending: "is still pending. Wait for a person to decide it.",
  approved: "is already approved.",
  consumed: "is already used. To act again, ask again.",
  rejected: "was rejected. Do not go ahead.",
  withdrawn: "was withdrawn. To go ahead, ask again.",
  expired: "has expired. To go ahead, ask again.",
};

function refusal(code: ErrorCode, { id, status }: FoundApproval, words: string): MusterError {
  return new MusterError(code, `${approvalKey(id)} ${words}`, { status });
}

interface Step {
  /** Names the event. */
  verb: Stage;
  from: Stage[];
  /** Throws if the caller may not take this step. */
  guard: (approval: FoundApproval) => void;
  change: Partial<Pick<ApprovalRow, "status" | "decided_by" | "decided_at" | "note" | "consumed_at">>;
}

/** Moves an approval on under its row's lock, so that of any rivals exactly one does. */
async function takeStep(call: Call, id: number, { verb, from, guard, change }: Step): Promise<ApprovalSummary> {
  await call.store.approvals.lock(id);
  const approval = await requireApproval(call, id);
  guard(approval);
  const stage = approval.consumed_at ? "consumed" : approval.status;
  if (!from.includes(stage)) throw refusal("conflict", approval, WHAT_NEXT[stage]);
  await call.store.approvals.update([{ id, ...change }]);
  await record(call, [eventOf(approval, verb)]);
  return summarizeApproval({ ...approval, ...change });
}

/** To attend to a request is to work on its task, so this renews the actor's lease on that. */
async function requireApproval(call: Call, id: number): Promise<FoundApproval> {
  const approval = await call.store.approvals.find(id, call.now);
  if (!approval) throw new MusterError("not_found", `There is no approval request ${approvalKey(id)}.`);
  if (approval.task_id !== null) await requireTask(call, approval.task_id).catch(nothingIfAbsent);
  return approval;
}

/** An approval that expires on a date holds until that day ends. */
async function readExpiry(call: Call, time: string): Promise<Instant> {
  const { zone } = await loadSettings(call);
  const expiry = isWholeDay(time) ? dueInstant(time, zone) : readInstant(time, zone, "expires_at");
  if (expiry <= call.now) throw new MusterError("invalid", `expires_at: has passed. It is now ${call.now}.`);
  return expiry;
}

function decide(
  call: Call,
  { id, note }: Parsed<"approval_approve">,
  status: "approved" | "rejected",
): Promise<ApprovalSummary> {
  return takeStep(call, id, {
    verb: status,
    from: ["pending"],
    guard(approval) {
      if (call.caller.kind !== "person") throw refusal("forbidden", approval, "needs a person: agents never decide.");
      if (call.actor === approval.requester) {
        throw refusal("forbidden", approval, "is your own request. Another person must decide it.");
      }
    },
    change: { status, decided_by: call.actor, decided_at: call.now, note: note || null },
  });
}

export const approvalHandlers: Handlers<typeof approvalOperations> = {
  async approval_request(call, { kind, title, payload, task, expires_at }) {
    const { store, actor: requester, now } = call;
    const bound = bindPayload(payload);
    await store.locks.approvals(requester);
    await expireApprovals(call);
    const task_id = typeof task === "number" ? (await requireTask(call, task)).id : null;
    const pending = await store.approvals.ownPending(bound.payload_hash, kind, task_id, now);
    if (pending) return { ...summarizeApproval(await requireApproval(call, pending.id)), duplicate: true };

    const life = { created_at: now, expires_at: expires_at ? await readExpiry(call, expires_at) : null };
    const row = { kind, title, status: "pending" as const, task_id, requester, ...bound, ...life };
    const [{ id }] = (await store.approvals.insert([row])) as [{ id: number }];
    const approval = await requireApproval(call, id);
    await record(call, [eventOf(approval, "requested")]);
    return { ...summarizeApproval(approval), duplicate: false };
  },

  async approval_list(call, { status, task, limit, cursor }) {
    const before = readNumberCursor(cursor, Number.MAX_SAFE_INTEGER);
    const taskId = task === undefined ? undefined : (await requireTask(call, task)).id;
    const rows = await call.store.approvals.list(status, taskId, before, call.now, limit + 1);
    const page = pageFrom(rows, limit, ({ id }) => id);
    return { ...page, items: page.items.map(summarizeApproval) };
  },

  async approval_show(call, { id }) {
    const approval = await requireApproval(call, id);
    const payload: unknown = JSON.parse(await call.store.approvals.payload(id));
    return { ...summarizeApproval(approval), payload, display: displayOf(payload) };
  },

  approval_approve: (call, decision) => decide(call, decision, "approved"),

  approval_reject: (call, decision) => decide(call, decision, "rejected"),

  approval_consume: (call, { id, payload }) =>
    takeStep(call, id, {
      verb: "consumed",
      from: ["approved"],
      guard(approval) {
        if (call.actor !== approval.requester) {
          throw refusal("forbidden", approval, `is for ${approval.requester} alone. Ask for one of your own.`);
        }
        if (bindPayload(payload).payload_hash !== approval.payload_hash) {
          throw refusal("conflict", approval, "is for another payload. Send that one, or ask again for this one.");
        }
      },
      change: { consumed_at: call.now },
    }),

  approval_withdraw: (call, { id }) =>
    takeStep(call, id, {
      verb: "withdrawn",
      from: ["pending", "approved"],
      guard(approval) {
        if (call.actor !== approval.requester && call.caller.kind !== "person") {
          throw refusal("forbidden", approval, `can be withdrawn only by ${approval.requester} or a person.`);
        }
      },
      change: { status: "withdrawn" },
    }),
};
