import { z } from "zod";
import { secret } from "../secret.ts";
import { task, taskSummary } from "../task.ts";
import { type Contract, taskId } from "./contract.ts";
import { claimToken, name, newTask, taskEdit, taskFields, timeOrSpan, title, words } from "./task-fields.ts";

const one = z.strictObject({ id: taskId });
const closing = one.extend({ note: words.optional(), claim_token: claimToken });

const subtask = z.strictObject({
  ...taskFields.pick({ description: true, kind: true, assignee: true, estimate_minutes: true, skills: true }).shape,
  title,
  after: z.array(z.int().min(1)).max(100).optional().describe("The earlier subtasks that it waits for; 1 is the first"),
});

export const taskOperations = {
  task_add: {
    summary: "Add a task. Those in `similar` that are `likely` are its possible duplicates",
    route: "POST /tasks",
    scope: "write",
    status: 201,
    input: z.strictObject(newTask.shape),
    output: task,
  },
  task_edit: {
    summary: "Change a task's fields, all or none",
    route: "PATCH /tasks/:id",
    scope: "write",
    input: one.extend({
      ...taskEdit.shape,
      version: z.int().optional().describe("Refuses the edit if the task has changed since"),
      claim_token: claimToken,
    }),
    output: task,
  },
  task_edit_many: {
    summary: "Make one edit to several tasks. One that refuses it does not stop the others",
    route: "PATCH /tasks",
    scope: "write",
    input: z.strictObject({ ids: z.array(taskId).min(1).max(200), ...taskEdit.shape }),
    output: z.object({
      items: z.array(taskSummary),
      refused: z.array(z.object({ id: z.string(), code: z.string(), message: z.string() })),
    }),
  },
  task_done: {
    summary: "Mark a task done",
    route: "POST /tasks/:id/done",
    scope: "write",
    input: closing,
    output: task,
  },
  task_dismiss: {
    summary: "Close a task that will not be done",
    route: "POST /tasks/:id/dismiss",
    scope: "write",
    input: closing.extend({ reason: words.optional() }),
    output: task,
  },
  task_reopen: { summary: "Reopen a task", route: "POST /tasks/:id/reopen", scope: "write", input: one, output: task },
  task_accept: {
    summary: "Say yes to a task in triage, or keep one that looks done",
    route: "POST /tasks/:id/accept",
    scope: "write",
    input: one,
    output: task,
  },
  task_snooze: {
    summary: "Keep a task from being ready until a time, or with null wake it",
    route: "POST /tasks/:id/snooze",
    scope: "write",
    input: one.extend({ until: timeOrSpan.nullable() }),
    output: task,
  },
  task_promote: {
    summary: "Turn a scout (a report) into a ship (a pull request)",
    route: "POST /tasks/:id/promote",
    scope: "write",
    input: one,
    output: task,
  },
  task_comment: {
    summary: "Comment on a task",
    route: "POST /tasks/:id/comments",
    scope: "write",
    status: 201,
    input: one.extend({ text: words }),
    output: task,
  },
  task_depend: {
    summary: "Make a task wait for another, or with `remove` stop that",
    route: "POST /tasks/:id/depend",
    scope: "write",
    input: one.extend({ on: taskId, remove: z.boolean().optional() }),
    output: task,
  },
  task_link: {
    summary: "Link two tasks. `apart` says that they are not duplicates",
    route: "POST /tasks/:id/link",
    scope: "write",
    input: one.extend({
      to: taskId,
      kind: z.enum(["related", "discovered_from", "apart"]),
      remove: z.boolean().optional(),
    }),
    output: task,
  },
  task_plan: {
    summary: "Split a task into subtasks, which it then waits for",
    route: "POST /tasks/:id/split",
    scope: "write",
    status: 201,
    input: one.extend({ subtasks: z.array(subtask).min(1).max(50) }),
    output: task.extend({ subtasks: z.array(taskSummary) }),
  },
  task_merge: {
    summary: "Merge a duplicate into another task, and answer with that",
    route: "POST /tasks/:id/merge",
    scope: "write",
    input: one.extend({ into: taskId }),
    output: task,
  },
  task_unmerge: {
    summary: "Bring back a merged task, or give one of a task's signals a task of its own, and answer with that",
    route: "POST /tasks/:id/unmerge",
    scope: "write",
    input: one.extend({ signal: z.string().min(1).max(2000).optional(), source: name.optional() }),
    output: task,
  },
  undo: {
    summary: "Take back your last change to tasks, or all that an agent did since a time",
    route: "POST /undo",
    scope: "write",
    input: z.strictObject({ actor: name.optional(), since: timeOrSpan.optional() }),
    output: z.object({
      undone: z.array(z.object({ task_id: z.string(), what: z.string() })),
      kept: z.array(z.object({ task_id: z.string(), what: z.string(), why: z.string() })),
    }),
  },
} satisfies Record<string, Contract>;

export const privacyOperations = {
  task_share: {
    summary: "Share a private task with the team",
    route: "POST /tasks/:id/share",
    scope: "write",
    input: z.strictObject({ id: taskId }),
    output: task,
  },
  forget: {
    summary: "Erase a signal, or with no `id` all from a source, and all that was quoted from it",
    route: "POST /forget",
    scope: "write",
    input: z.strictObject({ source: name.optional(), id: z.string().min(1).max(2000).optional() }),
    output: z.object({ signals: z.int(), tasks_erased: z.int(), tasks_changed: z.int() }),
  },
} satisfies Record<string, Contract>;

const claimed = task.extend({ claim_token: secret(z.string()).describe("Names this claim in done, fail and release") });
const held = z.strictObject({ id: taskId, claim_token: claimToken });

export const claimOperations = {
  task_claim: {
    summary: "Claim a task. An agent's claim lasts 30 minutes from its last call on the task",
    route: "POST /tasks/:id/claim",
    scope: "write",
    input: held,
    output: claimed,
  },
  task_claim_next: {
    summary: "Claim the best ready task, if there is one",
    route: "POST /tasks/claim-next",
    scope: "write",
    input: z.strictObject({}),
    output: claimed.nullable(),
  },
  task_release: {
    summary: "Give up a claim, which is no failure",
    route: "POST /tasks/:id/release",
    scope: "write",
    input: held.extend({ note: words.optional() }),
    output: task,
  },
  task_fail: {
    summary: "Report a failed attempt. The task is parked, and escalated at the third in a row",
    route: "POST /tasks/:id/fail",
    scope: "write",
    input: held.extend({
      reason: words.optional(),
      outage: z.boolean().optional().describe("A provider was down, so this does not count"),
    }),
    output: task,
  },
} satisfies Record<string, Contract>;
