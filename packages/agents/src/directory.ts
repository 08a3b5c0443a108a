import { type Member, MusterError } from "@muster/schema";
import { sortBy } from "es-toolkit";

/** Finds the member behind a name as a source or a person wrote it. */
export type Directory = (name: string) => string | undefined;

export function foldName(name: string): string {
  return name.trim().replace(/^@/, "").toLowerCase();
}

export function directoryOf(members: Pick<Member, "name" | "aliases">[]): Directory {
  const exact = new Map<string, string>();
  const firstNames = new Map<string, string | undefined>();
  for (const { name, aliases } of members) {
    for (const alias of [name, ...aliases].map(foldName)) {
      exact.set(alias, name);
      const first = /^(\p{L}+) \p{L}/u.exec(alias)?.[1];
      // A first name that two members share names neither.
      if (first) firstNames.set(first, firstNames.has(first) && firstNames.get(first) !== name ? undefined : name);
    }
  }
  for (const { name } of members) exact.set(foldName(name), name);
  return (name) => exact.get(foldName(name)) ?? firstNames.get(foldName(name));
}

/** The member with this name or alias. */
export function requireMember(
  { members, directory }: { members: Member[]; directory: Directory },
  name: string,
): Member {
  const known = directory(name);
  const member = members.find((candidate) => candidate.name === known);
  if (!member)
    throw new MusterError("not_found", `No member is called "${name}". "muster member list" shows them all.`);
  return member;
}

const NAMED = 3;

/** The names that may be this member's, the most frequent first. There are none once their own name has work. */
export function likelyNames(member: string, assignees: string[]): string[] {
  if (assignees.includes(member)) return [];
  const tallies = [...Map.groupBy(assignees, (name) => name)];
  return sortBy(tallies, [([, all]) => -all.length])
    .slice(0, NAMED)
    .map(([name]) => name);
}
