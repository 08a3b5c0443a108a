import { type Candidate, isClosed } from "@muster/schema";

function isIssue({ role, kind }: Candidate): boolean {
  return role === "item" && kind === "issue";
}

/** Slack tells of one message by several events, and only some say that its channel is open to the team. */
function isSlackMessage({ source, kind }: Candidate): boolean {
  return source === "slack" && kind === "message";
}

export function mayHaveTwin(candidate: Candidate): boolean {
  return isIssue(candidate) || isSlackMessage(candidate);
}

/** One issue under two ids, as when a tracker's CSV export leaves out the site that its API names, or one message. */
export function areTwins(a: Candidate, b: Candidate): boolean {
  if (isSlackMessage(a) && isSlackMessage(b)) {
    return (
      a.signal !== b.signal &&
      a.source_id === b.source_id &&
      a.role === b.role &&
      (a.slot === b.slot || Boolean(a.marks.sole && b.marks.sole))
    );
  }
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
