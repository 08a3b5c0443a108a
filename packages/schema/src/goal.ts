import { z } from "zod";

export const goalStatuses = ["active", "paused", "done", "dropped"] as const;
export type GoalStatus = (typeof goalStatuses)[number];

const goalBrief = z.object({ id: z.string(), title: z.string(), why: z.string(), status: z.enum(goalStatuses) });
export type GoalBrief = z.infer<typeof goalBrief>;

export const goal = goalBrief.extend({
  parent: z.string().nullable(),
  open: z.int().describe("Open tasks under it and under its sub-goals"),
  done: z.int(),
});
export type Goal = z.infer<typeof goal>;

export const goalChain = z.array(goalBrief).describe("From the nearest goal up to the widest");

export const taskGoal = z.object({
  goal_chain: goalChain,
  goal_source: z.enum(["direct", "parent", "none"]).describe("Whether the goal is its own or an ancestor's"),
});
export type TaskGoal = z.infer<typeof taskGoal>;

export function goalKey(number: number): string {
  return `G-${number}`;
}
