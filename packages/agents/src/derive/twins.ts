import { type Candidate, isClosed } from "@muster/schema";

export function isIssue({ role, kind }: Candidate): boolean {
  return role === "item" && kind === "issue";
}

/** One issue under two ids, as when a tracker's CSV export leaves out the site that its API names. */
export function areTwins(a: Candidate, b: Candidate): boolean {
  const goesBy = (one: Candidate, other: Candidate): boolean => one.marks.names.includes(other.marks.names[0] ?? "");
  if (a.marks.namesake || b.marks.namesake) return false;
  return a.signal !== b.signal && a.source === b.source && isIssue(a) && isIssue(b) && (goesBy(a, b) || goesBy(b, a));
}

/** Of twins, only the newer speaks, and in a tie the closed one. */
export function withoutOutdatedTwins(candidates: Candidate[]): Candidate[] {
  const issues = candidates.filter(isIssue);
  if (issues.length < 2) return candidates;
  const recency = ({ at, state }: Candidate): string => `${at} ${Number(isClosed(state))}`;
  return candidates.filter((it) => !issues.some((other) => areTwins(it, other) && recency(other) > recency(it)));
}
