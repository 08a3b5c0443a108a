import { type ApprovalSummary, dueInstant, type Instant, isWholeDay, MusterError, readInstant } from "@muster/schema";
import type { approvalOperations } from "@muster/schema/operations/approvals";
import type { Parsed } from "@muster/schema/operations/index";
import { record } from "../journal/journal.ts";
import { lock } from "../legacy-sql.ts";
import { pageFrom, readNumberCursor } from "../paging.ts";
import type { Call, Handlers } from "../runtime/call.ts";
import { requireTask } from "../tasks/find.ts";
import { loadSettings } from "../team.ts";
import { expireApprovals } from "./expiry.ts";
import { currentApprovals, eventOf, findApprovals, requireApproval, summarizeApproval } from "./find.ts";
import { bindPayload, displayOf } from "./payload.ts";
import { refusal, takeStep } from "./steps.ts";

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
    const { sql, actor: requester } = call;
    const bound = bindPayload(payload);
    await lock(sql, "approvals", requester);
    await expireApprovals(call);
    const task_id = typeof task === "number" ? (await requireTask(call, task)).id : null;
    const [pending] = await sql<{ id: number }[]>`
      select id from ${currentApprovals(call)}
      where id in (
          select id from approvals
          where requester = ${requester} and payload_hash = ${bound.payload_hash} and status = 'pending')
        and kind = ${kind} and task_id is not distinct from ${task_id}
      order by id limit 1`;
    if (pending) return { ...summarizeApproval(await requireApproval(call, pending.id)), duplicate: true };

    const life = { created_at: call.now, expires_at: expires_at ? await readExpiry(call, expires_at) : null };
    const [{ id }] = await sql<[{ id: number }]>`
      insert into approvals ${sql({ kind, title, status: "pending", task_id, requester, ...bound, ...life })}
      returning id`;
    const approval = await requireApproval(call, id);
    await record(call, [eventOf(approval, "requested")]);
    return { ...summarizeApproval(approval), duplicate: false };
  },

  async approval_list(call, { status, task, limit, cursor }) {
    const { sql } = call;
    const condition = sql`id < ${readNumberCursor(cursor, Number.MAX_SAFE_INTEGER)}::bigint
      ${status ? sql`and status = ${status}` : sql``}
      ${task === undefined ? sql`` : sql`and task_id = ${(await requireTask(call, task)).id}`}`;
    const page = pageFrom(await findApprovals(call, condition, limit + 1), limit, ({ id }) => id);
    return { ...page, items: page.items.map(summarizeApproval) };
  },

  async approval_show(call, { id }) {
    const approval = await requireApproval(call, id);
    const [stored] = await call.sql<[{ payload: string }]>`select payload from approvals where id = ${id}`;
    const payload: unknown = JSON.parse(stored.payload);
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
