import { enrol, namesOf } from "@muster/agents/ingest/roster";
import type { Member, MemberProfile } from "@muster/schema";
import { partition } from "es-toolkit";
import type { Context } from "../runtime/context.ts";
import { loadTeam } from "../team.ts";
import { enrolMembers } from "./enrol.ts";

const NOT_AN_ADMIN = "The members that exist were left as they are. Only an admin can change them.";

/** Enrols the people whom files list. Anyone's file may add one, but only an admin's may change an alias or a manager. */
export async function enrolFromFiles(
  context: Context,
  listed: { profile: MemberProfile; added_by: string | null }[],
): Promise<{ members: Member[]; warnings: string[] }> {
  if (!listed.length) return { members: [], warnings: [] };
  const { members } = await loadTeam(context);
  const taken = new Set(members.flatMap(namesOf));
  const admins = await context.sql<{ member: string }[]>`
    select member from tokens where scope = 'admin' and revoked_at is null`;
  const [allowed = [], refused = []] = partition(
    listed,
    ({ profile, added_by }) =>
      admins.some(({ member }) => member === added_by) || !namesOf(profile).some((name) => taken.has(name)),
  ).map((group) => group.map(({ profile }) => profile));
  return {
    members: await enrolMembers(context, allowed),
    warnings: enrol(members, refused).length ? [NOT_AN_ADMIN] : [],
  };
}
