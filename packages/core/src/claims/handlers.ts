import { MusterError, taskKey } from "@muster/schema";
import type { Output } from "@muster/schema/operations/index";
import type { claimOperations } from "@muster/schema/operations/tasks";
import type { TaskRow } from "@muster/schema/tables";
import { changeTask, commentOn, recordUndo, requireOpen, requireUnblocked } from "../edits/change.ts";
import { showTask } from "../queue/view.ts";
import type { Call, Handlers } from "../runtime/call.ts";
import { lockTask, requireTask } from "../tasks/find.ts";
import { claimed, hasExpired, heldBy, offersFor, released, requireAuthority } from "../tasks/lease.ts";
import { expireLease, failTask } from "./failure.ts";

async function take(call: Call, task: TaskRow): Promise<Output<"task_claim">> {
  const claim = claimed(call, task);
  await changeTask(call, task, claim, { type: "task.claimed" });
  await recordUndo(call, task.id, [{ did: "claim" }]);
  return { ...(await showTask(call, task.id)), claim_token: claim.claim_token as string };
}

async function lockHeld(call: Call, id: number, token: string | undefined): Promise<TaskRow> {
  const task = await lockTask(call, id);
  requireAuthority(call, task, token);
  if (task.holder === null) throw new MusterError("claim_lost", `Nobody holds ${taskKey(task.id)}. Claim it first.`);
  return task;
}

export const claimHandlers: Handlers<typeof claimOperations> = {
  async task_claim(call, { id, claim_token }) {
    let task = await lockTask(call, id);
    if (hasExpired(task, call.now)) {
      await expireLease(call, task);
      task = await lockTask(call, id);
    }
    if (task.holder === call.actor && task.claim_token === claim_token) {
      return { ...(await showTask(call, task.id)), claim_token };
    }
    if (task.holder !== null) {
      throw heldBy(task, task.holder === call.actor ? "That is you: go on with it, or release it." : "Take another.");
    }
    requireOpen(task);
    requireUnblocked(task);
    if (task.waiting_on !== null) {
      throw new MusterError("blocked", `${taskKey(task.id)} is blocked in its tracker: ${task.waiting_on}`);
    }
    return take(call, task);
  },

  async task_claim_next(call) {
    const [{ claims }, offers] = [call.store, offersFor(call.caller)];
    for (;;) {
      const best = await claims.reserveBestReady(offers, call.now);
      if (!best) return null;
      if (await claims.lockIfReady(best.id, offers, call.now)) return take(call, await requireTask(call, best.id));
    }
  },

  async task_release(call, { id, claim_token, note }) {
    const task = await lockHeld(call, id, claim_token);
    if (note) await commentOn(call, task, note);
    await changeTask(call, task, released(call, task), { type: "task.released" });
    return showTask(call, task.id);
  },

  async task_fail(call, { id, claim_token, reason = "No reason was given.", outage }) {
    const task = await lockHeld(call, id, claim_token);
    await failTask(call, task, reason, !outage);
    return showTask(call, task.id);
  },
};
