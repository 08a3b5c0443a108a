import { z } from "zod";
import { secret } from "../secret.ts";
import { task, taskSummary } from "../task.ts";
import { actionsOn, type Contract, taskId } from "./contract.ts";
import { name, newTask, taskEdit, taskFields, timeOrSpan, title, words } from "./task-fields.ts";

const action = actionsOn("/tasks", taskId, task);
const held = { claim_token: z.string().max(100).optional() };
const closing = { note: words.optional(), ...held };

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
    input: z.strictObject({
      id: taskId,
      ...taskEdit.shape,
      version: z.int().optional().describe("Refuses the edit if the task has changed since"),
      ...held,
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
  task_done: action("done", "Mark a task done", closing),
  task_dismiss: action("dismiss", "Close a task that will not be done", { ...closing, reason: words.optional() }),
  task_reopen: action("reopen", "Reopen a task", {}),
  task_accept: action("accept", "Say yes to a task in triage, or keep one that looks done", {}),
  task_snooze: action("snooze", "Keep a task from being ready until a time, or with null wake it", {
    until: timeOrSpan.nullable(),
  }),
  task_promote: action("promote", "Turn a scout (a report) into a ship (a pull request)", {}),
  task_comment: { ...action("comments", "Comment on a task", { text: words }), status: 201 },
  task_depend: action("depend", "Make a task wait for another, or with `remove` stop that", {
    on: taskId,
    remove: z.boolean().optional(),
  }),
  task_link: action("link", "Link two tasks. `apart` says that they are not duplicates", {
    to: taskId,
    kind: z.enum(["related", "discovered_from", "apart"]),
    remove: z.boolean().optional(),
  }),
  task_plan: {
    ...action("split", "Split a task into subtasks, which it then waits for", {
      subtasks: z.array(subtask).min(1).max(50),
    }),
    status: 201,
    output: task.extend({ subtasks: z.array(taskSummary) }),
  },
  task_merge: action("merge", "Merge a duplicate into another task, and answer with that", { into: taskId }),
  task_unmerge: action(
    "unmerge",
    "Bring back a merged task, or give one of a task's signals a task of its own, and answer with that",
    { signal: z.string().min(1).max(2000).optional(), source: name.optional() },
  ),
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
  task_share: action("share", "Share a private task with the team", {}),
  forget: {
    summary: "Erase a signal, or with no `id` all from a source, and all that was quoted from it",
    route: "POST /forget",
    scope: "write",
    input: z.strictObject({ source: name.optional(), id: z.string().min(1).max(2000).optional() }),
    output: z.object({ signals: z.int(), tasks_erased: z.int(), tasks_changed: z.int() }),
  },
} satisfies Record<string, Contract>;

const claimed = task.extend({ claim_token: secret(z.string()).describe("Names this claim in done, fail and release") });

export const claimOperations = {
  task_claim: {
    ...action("claim", "Claim a task. An agent's claim lasts 30 minutes from its last call on the task", held),
    output: claimed,
  },
  task_claim_next: {
    summary: "Claim the best ready task, if there is one",
    route: "POST /tasks/claim-next",
    scope: "write",
    input: z.strictObject({}),
    output: claimed.nullable(),
  },
  task_release: action("release", "Give up a claim, which is no failure", { ...held, note: words.optional() }),
  task_fail: action("fail", "Report a failed attempt. The task is parked, and escalated at the third in a row", {
    ...held,
    reason: words.optional(),
    outage: z.boolean().optional().describe("A provider was down, so this does not count"),
  }),
} satisfies Record<string, Contract>;
