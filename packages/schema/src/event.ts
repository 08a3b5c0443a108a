import { z } from "zod";

const interfaces = ["rest", "cli", "web", "mcp", "run", "sweep"] as const;
export type Interface = (typeof interfaces)[number];

export const journalEvent = z.object({
  position: z.int(),
  type: z.string(),
  at: z.string(),
  actor: z.string().nullable().describe("Null for Muster itself"),
  interface: z.enum(interfaces),
  task_id: z.string().nullable(),
  data: z.record(z.string(), z.unknown()),
});
export type JournalEvent = z.infer<typeof journalEvent>;
