import { after, type Member, MINUTE, taskKey } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables";
import { addComment } from "../edits/change.ts";
import { type Context, type SystemContext, transact } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { MAX_FAILURES, released } from "../tasks/lease.ts";
import { overriding } from "../tasks/own-fields.ts";
import { updateTasks } from "../tasks/update.ts";
import { loadTeam } from "../team.ts";

const PARKED_FOR = 5 * MINUTE;
const ESCALATION_WAITS = 30 * MINUTE;
const REASON_KEPT = 1000;
const ATTEMPTS_TOLD = 10;

type Attempt = Record<"member" | "reason" | "at", string>;

/** Ends the holder's claim and parks the task, which the caller has locked. The third in a row escalates it. */
export async function failTask(context: Context, task: TaskRow, reason: string, counts = true): Promise<void> {
  const failures = task.failures + Number(counts);
  await updateTasks(context, [
    {
      id: task.id,
      edit: (own) => ({ ...released(context, own), failures, start_at: after(context.now, PARKED_FOR) }),
      event: {
        type: counts ? "task.failed" : "task.released",
        data: { member: task.holder, reason: reason.slice(0, REASON_KEPT) },
      },
    },
  ]);
  if (counts && failures >= MAX_FAILURES) await escalate({ ...asSystem(context), actor: null }, task);
}

export function expireLease(context: Context, task: TaskRow): Promise<void> {
  return failTask({ ...context, actor: null }, task, "Its lease ran out.");
}

/** Takes their tasks from the agents that have gone silent. */
export async function expireLeases(context: SystemContext): Promise<void> {
  for (let more = true; more; ) {
    more = await transact(context, async (inTransaction) => {
      const task = await inTransaction.store.claims.lockFirstExpired(context.now);
      if (task) await expireLease(inTransaction, task);
      return task !== undefined;
    });
  }
}

async function escalate(context: SystemContext, task: TaskRow): Promise<void> {
  const [{ members }, attempts, creator] = await Promise.all([
    loadTeam(context),
    context.store.claims.failedAttempts(task.id),
    // A script that captures work is no creator to hand it back to: nobody would look.
    task.created_by ?? context.store.claims.personWhoCaptured(task.lead_signal).then((person) => person?.name),
  ]);
  const fresh = members.filter(
    ({ name }) => !attempts.some(({ member }) => member === name) && (task.owner === null || task.owner === name),
  );
  const responsible = members.find(({ name }) => name === (task.assignee ?? task.holder));
  const to = [responsible?.manager, creator].find((name) => fresh.some((member) => member.name === name)) ?? null;
  await addComment(context, task, escalationNote(task, to, attempts, fresh));
  await updateTasks(context, [
    {
      id: task.id,
      edit: (own) => ({
        ...(to !== null && { ...overriding(own, { status: "todo", assignee: to }), failures: 0 }),
        start_at: after(context.now, ESCALATION_WAITS),
      }),
      event: { type: "task.escalated", data: { to, title: task.title } },
    },
  ]);
}

function fits({ skills, title, labels }: TaskRow, member: Member): boolean {
  const own = member.skills.map((skill) => skill.toLowerCase());
  if (skills.length) return skills.every((skill) => own.includes(skill));
  const words = [...title.split(/[\s,.:;]+/), ...labels].map((word) => word.toLowerCase());
  return own.some((skill) => words.includes(skill));
}

function escalationNote(task: TaskRow, to: string | null, attempts: Attempt[], members: Member[]): string {
  const fitting = members.filter((member) => fits(task, member)).map(({ name }) => name);
  return [
    `${taskKey(task.id)} failed ${task.failures + 1} times in a row${to ? `, and is escalated to ${to}` : ""}.`,
    ...attempts.slice(-ATTEMPTS_TOLD).map(({ at, member, reason }) => `- ${at}, ${member}: ${reason}`),
    fitting.length ? `Members whose skills fit: ${fitting.join(", ")}.` : "No other member lists a skill that fits.",
    to
      ? "Re-scope it before anyone tries again."
      : "There is nobody to escalate it to. Please split it into smaller tasks, or assign it: until then it stays parked.",
  ].join("\n");
}
