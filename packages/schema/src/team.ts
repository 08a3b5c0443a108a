import { z } from "zod";
import { memberName, workingHours, zone } from "./member.ts";

export const factorNames = [
  "severity",
  "production_risk",
  "customer_impact",
  "deadline",
  "blocking",
  "business_impact",
  "quality",
] as const;
export type FactorName = (typeof factorNames)[number];

export const teamSettings = z.object({
  zone,
  hours: workingHours,
  weights: z
    .partialRecord(z.enum(factorNames), z.number().min(0).max(1))
    .describe("Those that differ from the default"),
  key_customers: z.array(z.string().trim().min(1).max(200)).max(1000),
  triage_owner: memberName.nullable().describe("The first person, if null"),
});
export type TeamSettings = z.infer<typeof teamSettings>;

export function defaultSettings(teamZone: string): TeamSettings {
  const hours = { start: "09:00", end: "17:00", days: [1, 2, 3, 4, 5] };
  return { zone: teamZone, hours, weights: {}, key_customers: [], triage_owner: null };
}
