import type { Finding, Signal } from "@muster/schema";
import { maskedOpening } from "../model/credentials.ts";
import { type ExtractContext, isTooOld } from "./hits.ts";
import { noiseIn, ownWords } from "./noise.ts";
import type { Passage } from "./prompt.ts";

const CHARACTERS_SENT = 40_000;
/** Whole lines where it can. */
const PASSAGE = /[\s\S]{1,4000}$|[\s\S]{2000,4000}\n|[\s\S]{1,4000}/gu;
/** A question, a mention, or a script that the rules do not read. */
const MAY_ASK = /[?？]|(?<!\w)@\w|[^\P{L}\p{sc=Latin}]/u;

function isUnsure({ role, starts_in, settles, assignee, context = "" }: Finding): boolean {
  return role === "remark" ? !settles && !assignee && MAY_ASK.test(context) : starts_in === "triage";
}

function isWorthReading(signal: Signal, findings: Finding[], context: ExtractContext): boolean {
  if (signal.capture || noiseIn(signal) || isTooOld(signal, context)) return false;
  return signal.kind === "message" ? findings.some(isUnsure) : signal.kind === "email" || signal.kind === "meeting";
}

/** What a model should read of a signal: mail and meetings, and the chat that the rules are unsure of. */
export function passagesOf(signal: Signal, findings: Finding[], context: ExtractContext): Passage[] {
  if (!isWorthReading(signal, findings, context)) return [];
  const { kind, title, author = null } = signal;
  const quotes = findings.filter(({ role }) => role !== "remark").map(({ quote }) => quote);
  return (maskedOpening(ownWords(signal, context.mailText), CHARACTERS_SENT).match(PASSAGE) ?? []).map((text) => ({
    kind,
    title: maskedOpening(title, 200),
    author,
    text,
    known: quotes.filter((quote) => text.includes(quote)),
  }));
}
