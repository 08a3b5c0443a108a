const MOST_URGENT_TASKS = 3;

interface Overload {
  member: string;
  count: number;
  warning: string;
}

/** Takes each member's number of open high or critical tasks, and names those with too many, the worst first. */
export function overloadedMembers(urgentCounts: Iterable<readonly [member: string, count: number]>): Overload[] {
  return [...urgentCounts]
    .filter(([, count]) => count > MOST_URGENT_TASKS)
    .map(([member, count]) => ({ member, count, warning: `${member} has ${count} high or critical tasks open.` }))
    .sort((a, b) => b.count - a.count || a.member.localeCompare(b.member));
}
