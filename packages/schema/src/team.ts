import { z } from "zod";
import { isZone } from "./time.ts";

export const zone = z.string().refine(isZone, "is not a time zone such as Europe/Berlin");
const timeOfDay = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, "is not a time such as 09:00");
const words = z.array(z.string().trim().min(1).max(200)).max(500);

export const workingHours = z
  .object({
    start: timeOfDay,
    end: timeOfDay,
    days: z.array(z.int().min(1).max(7)).min(1).max(7).describe("1 is Monday"),
  })
  .refine((hours) => hours.start < hours.end, "must start before they end");
export type WorkingHours = z.infer<typeof workingHours>;

export const memberName = z.string().trim().min(1).max(100);

export const member = z.object({
  name: memberName,
  kind: z.enum(["person", "agent"]),
  aliases: words,
  manager: memberName.nullable(),
  zone: zone.nullable().describe("The team's, if null"),
  hours: workingHours.nullable().describe("The team's, if null"),
  skills: words,
  tools: words,
  mcp_servers: words,
});
export type Member = z.infer<typeof member>;

/** A member as a file describes one. `manager` may be any alias. */
export type MemberProfile = Pick<Member, "name"> & Partial<Member>;

export const scopes = ["capture", "read", "write", "admin"] as const;
export type Scope = (typeof scopes)[number];

export function scopeAllows(held: Scope, needed: Scope): boolean {
  // Capturing changes the store, so a token that may only read may not capture.
  if (needed === "capture") return held !== "read";
  return scopes.indexOf(held) >= scopes.indexOf(needed);
}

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
