import { type Candidate, type Instant, isHidden, type Urgency } from "@muster/schema";
import { effectiveCandidates, stating } from "../derive/candidates.ts";
import type { Directory } from "../directory.ts";
import { CLOSE_IN_TIME, mayMatch } from "./board.ts";
import { areLookAlikes, timeBetween } from "./resemblance.ts";
import { shareTracker } from "./unite.ts";
import { asksFor } from "./wording.ts";
import { ownersDiffer, type Task } from "./working-board.ts";

/** One of two tasks that look alike. */
interface Contender extends Omit<Task, "apart"> {
  urgency: Urgency;
  holder: string | null;
  start_at: Instant | null;
  /** The tasks that it has a link of any kind with, the ones split from it among them. */
  linked: number[];
}

interface Veto {
  reason: string;
  /** Tried both ways round. */
  holds: (ours: Contender, theirs: Contender, directory: Directory) => boolean;
}

const anyTwo =
  (test: (a: Candidate, b: Candidate, directory: Directory) => boolean): Veto["holds"] =>
  (ours, theirs, directory) =>
    ours.candidates.some((a) => theirs.candidates.some((b) => test(a, b, directory)));

const isAllTalk = ({ candidates }: Contender): boolean => candidates.every(({ role }) => isHidden(role));

const VETOES: Veto[] = [
  { reason: "One is closed.", holds: (ours) => ours.closed_at !== null },
  { reason: "They are not visible to the same members.", holds: (ours, theirs) => ours.owner !== theirs.owner },
  { reason: "They are linked as separate work.", holds: (ours, theirs) => ours.linked.includes(theirs.id) },
  {
    reason: "A member has taken one in hand.",
    holds: ({ overrides, holder, start_at }) =>
      Object.keys(overrides).length > 0 || holder !== null || start_at !== null,
  },
  {
    // An outage must keep its own title and place, whatever a model believes.
    reason: "A critical task takes in only lesser talk.",
    holds: (ours, theirs) =>
      ours.urgency === "critical" && (isAllTalk(ours) || !isAllTalk(theirs) || theirs.urgency === "critical"),
  },
  { reason: "One is never merged on its text.", holds: ({ candidates }) => !candidates.some(mayMatch) },
  {
    reason: "They are two items of one tracker.",
    holds: (ours, theirs) => shareTracker(ours.candidates, theirs.candidates),
  },
  { reason: "One signal tells of both.", holds: anyTwo((a, b) => a.signal === b.signal) },
  { reason: "They name different things.", holds: anyTwo(areLookAlikes) },
  { reason: "They ask for different work.", holds: anyTwo((a, b) => !asksFor(a, b)) },
  { reason: "They are for different people.", holds: anyTwo(ownersDiffer) },
  { reason: "They are too far apart in time.", holds: anyTwo((a, b) => timeBetween(a, b) > CLOSE_IN_TIME) },
];

/** Why two tasks stay apart whatever a model says, if they must. */
export function vetoOn(pair: [Contender, Contender], directory: Directory): string | undefined {
  const stated = (task: Contender): Contender => ({ ...task, candidates: stating(effectiveCandidates(task)) });
  const [a, b] = [stated(pair[0]), stated(pair[1])];
  return VETOES.find(({ holds }) => holds(a, b, directory) || holds(b, a, directory))?.reason;
}
