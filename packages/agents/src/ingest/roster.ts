import type { Member, MemberProfile } from "@muster/schema";
import { isEqual, omitBy, uniqBy } from "es-toolkit";
import { directoryOf, foldName } from "../directory.ts";

export function newMember(name: string, kind: Member["kind"] = "person"): Member {
  return { name, kind, aliases: [], manager: null, zone: null, hours: null, skills: [], tools: [], mcp_servers: [] };
}

export function namesOf(member: Pick<MemberProfile, "name" | "aliases">): string[] {
  return [member.name, ...(member.aliases ?? [])].map(foldName);
}

/** The members that these profiles add or change. A profile is the member with whom it shares a name or alias. */
export function enrol(members: Member[], profiles: MemberProfile[]): Member[] {
  const changed = new Map<string, Member>();
  const byName = new Map(members.flatMap((member) => namesOf(member).map((name) => [name, member] as const)));
  for (const profile of profiles) {
    const known = namesOf(profile).flatMap((name) => byName.get(name) ?? [])[0];
    const base = known ? (changed.get(known.name) ?? known) : newMember(profile.name, profile.kind);
    const isFree = (alias: string): boolean => (byName.get(foldName(alias))?.name ?? base.name) === base.name;
    const aliases = uniqBy([base.name, ...base.aliases, profile.name, ...(profile.aliases ?? [])], foldName);
    const stated = omitBy(profile, (value) => value === undefined);
    const member = { ...base, ...stated, name: base.name, kind: base.kind, aliases: aliases.slice(1).filter(isFree) };
    changed.set(member.name, member);
    for (const name of namesOf(member)) byName.set(name, member);
  }
  const directory = directoryOf([...members, ...changed.values()]);
  return [...changed.values()]
    .map((member) => ({ ...member, manager: member.manager && (directory(member.manager) ?? null) }))
    .filter((member) => !members.some((before) => isEqual(before, member)));
}
