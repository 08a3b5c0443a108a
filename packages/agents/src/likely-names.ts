import { sortBy } from "es-toolkit";

const NAMED = 3;

/** The names that may be this member's, the most frequent first. There are none once their own name has work. */
export function likelyNames(member: string, assignees: string[]): string[] {
  if (assignees.includes(member)) return [];
  const tallies = [...Map.groupBy(assignees, (name) => name)];
  return sortBy(tallies, [([, all]) => -all.length])
    .slice(0, NAMED)
    .map(([name]) => name);
}
