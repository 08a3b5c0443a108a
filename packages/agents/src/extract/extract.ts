import type { Finding, Instant, Signal } from "@muster/schema";
import { affirms } from "../language/affirms.ts";
import { CRITICAL_WORDS, OUTAGE } from "../language/cues.ts";

export interface ExtractContext {
  zone: string;
  now: Instant;
  /** Hidden work from before this makes no task. */
  since?: Instant;
}

const REQUEST = /\b(?:(?:can|could) you|please|I'll) ([^.?!\n]+)/i;

/** The work that a signal holds. */
export function extract(signal: Signal, _context: ExtractContext): Finding[] {
  if (signal.kind === "event") return [];
  const title = (signal.title || signal.body).slice(0, 200);
  const critical = affirms(title, OUTAGE) || affirms(title, CRITICAL_WORDS);
  const item: Finding = {
    slot: "item",
    role: signal.capture ? "capture" : "item",
    title,
    type: signal.type ?? (signal.kind === "alert" ? "incident" : "bug"),
    urgency: signal.urgency ?? (critical ? "critical" : "medium"),
    urgency_from: signal.urgency ? "source" : critical ? "words" : "default",
    state: signal.state,
    starts_in: "todo",
    confidence: 1,
    quote: title,
    assignee: signal.assignee,
    due: signal.due,
  };
  if (signal.capture || ["issue", "pull_request", "alert"].includes(signal.kind)) return [item];
  const [quote = title, work] = REQUEST.exec(signal.body) ?? [];
  const role = work ? "request" : critical ? "report" : "remark";
  return [{ ...item, slot: role, role, title: work ?? title, quote, starts_in: "triage", confidence: 0.55 }];
}
