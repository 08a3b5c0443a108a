import { isClosed, type SignalKind, type SourceState, type TaskType, type Urgency, urgencies } from "@muster/schema";

/** Finds Muster's word for a source's, in any letter case and with any spacing. */
export type Synonyms<Word> = (written: string | undefined) => Word | undefined;

export function fold(written: string): string {
  return written
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "");
}

/** Each of Muster's words comes with the others that mean it, between commas. */
export function synonyms<Word extends string>(table: Record<Word, string>): Synonyms<Word> {
  const words = new Map<string, Word>();
  for (const word of Object.keys(table) as Word[]) {
    words.set(word, word);
    for (const other of [word, ...table[word].split(",")].map(fold)) if (other) words.set(other, word);
  }
  return (written) => (written === undefined ? undefined : (words.get(written) ?? words.get(fold(written))));
}

export const kindOf = synonyms<SignalKind>({
  issue: "ticket, task, bug, story, incident",
  pull_request: "pr, merge request, mr",
  alert: "alarm",
  email: "mail",
  message: "chat, comment",
  meeting: "transcript, meeting notes, minutes",
  event: "calendar, calendar event",
  note: "notes",
});

export const stateOf = synonyms<SourceState>({
  open: `opened, new, to do, reopened, firing, triggered, alerting, unresolved, active, pending, planned, ready, triage,
    unstarted, not started, not done, incomplete, selected for development, confirmed, tentative, scheduled`,
  in_progress: `started, doing, wip, ongoing, in review, review, code review, in development, testing, in testing, qa,
    in qa, patch available, investigating, identified, mitigated, monitoring, acknowledged, fix in progress`,
  backlog: "icebox, someday, later, deferred, postponed",
  blocked: "on hold, waiting, stuck, impeded, paused, waiting for customer",
  done: "closed, resolved, merged, fixed, complete, completed, finished, released, shipped, deployed, solved, verified",
  dismissed: `cancelled, canceled, won't fix, won't do, not planned, duplicate, rejected, declined, invalid, deleted,
    ignored, archived, abandoned, obsolete, cannot reproduce, not a bug, not a problem`,
});

const urgencyWord = synonyms<Urgency>({
  critical: "p0, sev0, sev1, s1, blocker, highest, crit, fatal, emergency, disaster, showstopper",
  high: "p1, sev2, s2, urgent, important, error, page",
  medium: "p2, sev3, s3, med, normal, moderate, major, warning, warn",
  low: "p3, p4, p5, sev4, sev5, s4, lowest, minor, trivial, info, informational, debug",
});

/** Also reads a level with its gloss, such as "P1 - High" or "2 (Major)", by the first word that it knows. */
export function urgencyOf(written: string | undefined): Urgency | undefined {
  if (written === undefined) return undefined;
  return urgencyWord(written) ?? urgencyWord(/^[^a-z]*([a-z]+\d?)\s*(?:[-:(]|\)?$)/i.exec(written.slice(0, 50))?.[1]);
}

export const typeOf = synonyms<TaskType>({
  bug: "defect, regression",
  incident: "outage",
  security: "security work, vulnerability",
  feature: "story, user story, new feature, feature request, enhancement, improvement, epic",
  review: "code review",
  chore: "technical debt, tech debt, refactoring, documentation, docs, maintenance",
  question: "support",
});

/** Urgent is the top of Linear's scale, and 0 is no priority. Its CSV export uses it too. */
export const linearUrgency = synonyms({ critical: "1, urgent", high: "2", medium: "3, normal", low: "4" });

const URGENCY_LABEL =
  /^(?:(?:priority|prio|severity|urgency|p(?=\W))\W*(\w+)|(\w+)\W(?:priority|severity)|(p\d|sev\W?\d|critical|urgent|blocker))\b/i;

/** What labels such as `bug`, `kind/feature`, `P1` and `priority: high` say of their item. */
export function meaningOfLabels(labels: string[]): { labels: string[]; urgency?: Urgency; type?: TaskType } {
  const short = labels.filter((label) => label.length < 50);
  const named = short.map((label) => urgencyOf(URGENCY_LABEL.exec(label)?.slice(1).find(Boolean)));
  const types = short.map((label) => typeOf(label.replace(/^(type|kind)\W+/i, "")));
  const grave = types.find((type) => type === "incident" || type === "security");
  const urgency = urgencies.findLast((level) => named.includes(level));
  return { labels, urgency, type: grave ?? types.find((type) => type && type !== "review") };
}

/** Jira's status categories and Linear's state types, where `stateOf` does not know them. */
const categoryOf = synonyms({ in_progress: "indeterminate" });

/** Teams name their own statuses, so the tracker's category says whether an item is closed, and the name adds detail. */
export function trackerState(status: { name?: string; category?: string; resolution?: string }): SourceState {
  const named = stateOf(status.name) ?? guess(status.name ?? "");
  const resolution = stateOf(status.resolution);
  const resolved = status.resolution !== undefined && resolution !== "open";
  const category = categoryOf(status.category) ?? stateOf(status.category) ?? named ?? (resolved ? "done" : "open");
  if (isClosed(category)) return [category, named, resolution].includes("dismissed") ? "dismissed" : "done";
  return named === "blocked" || named === "backlog" ? named : category;
}

function guess(name: string): SourceState | undefined {
  if (/^(blocked|waiting|awaiting)\b/i.test(name)) return "blocked";
  return /\bin (progress|review|test)/i.test(name) ? "in_progress" : undefined;
}
