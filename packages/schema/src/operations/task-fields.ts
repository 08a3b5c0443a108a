import { z } from "zod";
import { statuses, taskKinds, taskTypes, urgencies } from "../vocabulary.ts";
import { DAY_NAME, goalId, inKnownYears, isoForms, nonBlank, taskId } from "./contract.ts";

export const LONGEST_TEXT = 100_000;

export const words = nonBlank.max(LONGEST_TEXT);
export const name = nonBlank.max(200);
const names = z.array(name).max(100);
export const title = nonBlank.max(500);

const NO_TIME =
  "is not a span such as 30m, 2h, 3d or 1w, a day such as friday or 2027-01-08, or a time such as 2027-01-08T15:00";

/** A span counts from now: forward for an end, back for a start. */
export const timeOrSpan = inKnownYears(
  z.union([...isoForms, z.string().regex(/^\d{1,4}[mhdw]$/, NO_TIME), z.string().regex(DAY_NAME, NO_TIME)], {
    error: NO_TIME,
  }),
);

/** What both adding and editing can set. `null` means none. */
export const taskFields = z
  .object({
    title,
    description: z.string().max(LONGEST_TEXT),
    status: z.enum(statuses),
    kind: z.enum(taskKinds),
    type: z.enum(taskTypes),
    urgency: z.enum(urgencies),
    assignee: name.nullable(),
    due: timeOrSpan.nullable(),
    estimate_minutes: z.int().min(1).max(100_000).nullable(),
    labels: names,
    skills: names.describe("What a member needs in order to be offered it"),
    pinned: z.boolean(),
    start_at: timeOrSpan.nullable().describe("Snoozes it until then"),
  })
  .partial();

export const taskEdit = taskFields.extend({ add_labels: names.optional(), remove_labels: names.optional() });
export type TaskEdit = z.output<typeof taskEdit>;

export const newTask = taskFields.extend({
  text: words.optional().describe("The work in plain words, in place of a title"),
  status: z.enum(statuses).exclude(["done", "dismissed"]).optional(),
  parent: taskId.optional().describe("The task that it is part of, and that then waits for it"),
  discovered_from: taskId.optional(),
  blocked_by: z.array(taskId).max(100).optional(),
});
export type NewTask = z.output<typeof newTask>;

export const taskFilters = z
  .object({
    where: z.string().max(2000).describe("A filter, such as: assignee:me -type:review (urgency:high OR due<=friday)"),
    all: z.boolean().describe("Closed tasks too"),
    status: z.enum(statuses),
    assignee: name.describe('A name, "me" or "none"'),
    label: name,
    source: name,
    urgency: z.enum(urgencies),
    kind: z.enum(taskKinds),
    due: timeOrSpan.describe("Due by then"),
    parent: taskId,
    goal: goalId,
  })
  .partial();
export type TaskFilters = z.output<typeof taskFilters>;
