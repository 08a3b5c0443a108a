import { z } from "zod";
import type { Prompt } from "../model/prompt.ts";

/** The part of a day that is open to change. Times are the member's own, as `HH:MM`. */
export interface OpenDay {
  date: string;
  free: { start: string; end: string }[];
  /** In rank order. */
  tasks: { id: string; title: string; type: string; minutes: number; due: string | null }[];
}

const item = z.object({ id: z.string(), start: z.string(), end: z.string() });
export type ProposedBlock = z.infer<typeof item>;

export const planPrompt: Prompt<OpenDay, { items: ProposedBlock[] }> = {
  name: "plan",
  version: 1,
  tier: "reasoning",
  instructions: `You arrange an engineer's day. The tasks come most important first.
List blocks of work, each with its task's id and its start and end as HH:MM on a quarter hour. Give each task its \
minutes, inside the free times, with no overlap, and finished by when it is due. Split a task only into blocks of 30 \
minutes or more. Give demanding work the long stretches, put small chores in the gaps, and keep related tasks together.`,
  data: (day) => day,
  reply: z.object({ items: z.array(item) }),
};
