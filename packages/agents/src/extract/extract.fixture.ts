import type { Finding, Signal } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";
import { extract } from "./extract.ts";
import type { ExtractContext } from "./hits.ts";

/** A Tuesday, 11:00 in Berlin. */
export const SENT = "2027-01-05T10:00:00.000Z";

export function findingsOf(fields: Partial<Signal>, context: Partial<ExtractContext> = {}): Finding[] {
  const signal: Signal = {
    source: "chat",
    id: "1",
    kind: "message",
    title: "",
    body: "",
    at: SENT,
    state: "open",
    author: "dana",
    ...fields,
  };
  return extract(signal, { zone: "Europe/Berlin", now: SENT, mailText, ...context });
}

/** The findings that would make a task. */
export function workIn(fields: Partial<Signal>): Finding[] {
  return findingsOf(fields).filter(({ role, dropped }) => role !== "remark" && !dropped);
}
