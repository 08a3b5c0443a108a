import { z } from "zod";
import { madeBy } from "./model.ts";
import { MORE_COUNTED } from "./vocabulary.ts";

const slot = z.object({
  type: z.enum(["task", "meeting", "break", "buffer"]),
  start: z.string(),
  end: z.string(),
  title: z.string(),
  task_id: z.string().nullable(),
  pinned: z.boolean().optional(),
});
export type Slot = z.infer<typeof slot>;

const taskNote = z.object({ task_id: z.string(), title: z.string(), reason: z.string() });

export const plan = z.object({
  date: z.string(),
  member: z.string(),
  zone: z.string(),
  load: z.enum(["healthy", "moderate", "overloaded"]),
  slots: z.array(slot),
  overflow: z.array(
    z.object({ task_id: z.string(), title: z.string(), minutes: z.number(), date: z.string().nullable() }),
  ),
  at_risk: z.array(taskNote),
  pushed: z.array(taskNote).describe("What the latest change moved later or out, and why"),
  more: z.int().describe(`Ready tasks beyond those that were considered; from ${MORE_COUNTED} on, at least so many`),
  recommendations: z.array(z.string()),
  made_by: madeBy.describe("What chose the order of the day"),
});
export type Plan = z.infer<typeof plan>;
