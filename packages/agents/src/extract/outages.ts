// A missed outage costs the most, so it does not rest on one reading. The outage model of tracker items reads talk too.

import type { Conversation, Judge, Passage, Verdict } from "@muster/schema";
import { uniqBy } from "es-toolkit";
import { outageIn } from "../outage/outage.ts";
import { DOUBTFUL, SURE_OUTAGE } from "./findings.ts";

const MOST_REREAD = 20;

/** The judge's word on one sentence, with nothing around it. */
async function readAlone(at: number, { passages }: Conversation, judge: Judge): Promise<Verdict | undefined> {
  const { speaker, quote, text } = passages[at] as Passage;
  const own = { message: 0, speaker, parent: 0 };
  const alone: Passage[] = [
    { ...own, quote: "", text: "", form: "subject" },
    { ...own, quote, text, form: "line" },
  ];
  const [verdict] = await judge.read({ medium: "chat", threaded: false, passages: alone });
  if (verdict?.level !== "live" || verdict.state !== "open" || verdict.probability < DOUBTFUL) return undefined;
  const phrase = { passage: at, text: verdict.phrase.text };
  return { phrase, evidence: [at], state: "open", level: "live", type: "incident", probability: DOUBTFUL };
}

/**
 * An outage that both hear is sure. One that the judge hears only out of its context waits in the inbox. Minutes and
 * post-mortems tell of the past, and are left to the judge.
 */
export async function withOutages(verdicts: Verdict[], conversation: Conversation, judge: Judge): Promise<Verdict[]> {
  const { medium, passages } = conversation;
  if (medium !== "chat" && medium !== "mail") return verdicts;
  const heard = new Set(
    passages.flatMap(({ text, automated }, at) => (at > 0 && !automated && outageIn(text) === "live" ? at : [])),
  );
  const confirmed = verdicts.map((verdict) => {
    const isHeard =
      verdict.level === "live" && verdict.state === "open" && verdict.evidence.some((at) => heard.has(at));
    return isHeard ? { ...verdict, probability: Math.max(verdict.probability, SURE_OUTAGE) } : verdict;
  });
  const covering = confirmed.filter(
    ({ level, state, probability }) => level === "live" || state === "done" || probability >= DOUBTFUL,
  );
  const told = new Set(covering.flatMap(({ evidence }) => evidence));
  const unheard = [...heard].filter((at) => !told.has(at));
  const firsts = uniqBy(unheard, (at) => passages[at]?.message).slice(0, MOST_REREAD);
  const reread = await Promise.all(firsts.map((at) => readAlone(at, conversation, judge)));
  return [...confirmed, ...reread.filter((verdict) => verdict !== undefined)];
}
