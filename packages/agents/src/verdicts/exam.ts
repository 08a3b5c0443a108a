// Before a language model's verdicts count, it must do as well as the built-in judge on one short paper.
import { hash } from "node:crypto";
import { type Candidate, type ExamResult, isHidden, type Judge, type ModelServer } from "@muster/schema";
import { partition, sumBy } from "es-toolkit";
import { conversationsIn, isTalk } from "../extract/conversations.ts";
import { extractItem, extractTalk } from "../extract/extract.ts";
import { fuse } from "../fuse/fuse.ts";
import { markMatches } from "../fuse/matches.ts";
import { isStating } from "../fuse/reviewed.ts";
import { MemoryStore } from "../memory-store.ts";
import { type Ask, isUseless, type Unanswered } from "../model/prompt.ts";
import { byFusionOrder } from "../order.ts";
import { EXAM_KEY, EXAM_SIGNALS, EXAM_VERSION } from "./exam-paper.ts";
import { reviewInMemory } from "./in-memory.ts";
import { verdictPrompt } from "./prompt.ts";

/** Names all that a result depends on. */
export function examKey(model: string, { url, contextTokens, replyTokens, temperature }: ModelServer): string {
  const setting = [model, url, contextTokens, replyTokens, temperature, verdictPrompt.version, EXAM_VERSION];
  return hash("sha256", JSON.stringify(setting), "base64url");
}

const now = "2027-03-02T12:00:00.000Z";
const options = { now, zone: "UTC", directory: () => undefined, mailText: (body: string) => body };

/** For each piece of work: found, in one task, under a good title, and at the right level. */
const POINTS_OF_WORK = 4;
const WRONG_MERGE = 3;

function pointsOf(store: MemoryStore): number {
  const tasks = store.derive(options).map((task) => {
    const said = task.candidates.filter((it) => isHidden(it.role) && isStating(it) && !it.settles);
    const about = EXAM_KEY.filter(({ told }) => said.some(({ quote }) => told.some((words) => quote.includes(words))));
    return { ...task, said, about };
  });
  const earned = sumBy(EXAM_KEY, (work) => {
    const [task, ...doubles] = tasks.filter(({ about }) => about.includes(work));
    if (!task) return 0;
    const item = task.hidden ? undefined : task.lead.source_id;
    const isTitled = work.subject.some((word) => task.title.toLowerCase().includes(word));
    const isLevel = (task.urgency === "critical") === Boolean(work.isLive);
    if (item && item !== work.task) return -WRONG_MERGE;
    return 1 + Number(doubles.length === 0 && item === work.task) + Number(isTitled) + Number(isLevel);
  });
  const lost = sumBy(tasks, ({ said, about, urgency }) => {
    if (about.length > 0 || said.length === 0) return WRONG_MERGE * Math.max(0, about.length - 1);
    return urgency === "critical" ? WRONG_MERGE : 1;
  });
  return earned - lost;
}

/** With no result, the model was not reached, and may sit the test another time. */
export async function sitExam(model: string, ask: Ask, judge: Judge): Promise<ExamResult | Unanswered> {
  const messages = EXAM_SIGNALS.map((signal, number) => ({
    signal,
    number,
    owner: null,
    started: signal.at,
    received_at: now,
  }));
  const [talk, items] = partition(messages, ({ signal }) => isTalk(signal));
  const talks = conversationsIn(talk);
  const filed = items.flatMap((item) => extractItem(item, options.zone));
  const fused = (candidates: Candidate[]) => fuse(candidates, new MemoryStore([]).board(), options);

  let unanswered: Unanswered | undefined;
  const asking: Ask = async (prompt, input) => {
    const answer = await ask({ ...prompt, name: `${prompt.name}.exam` }, input);
    if (!answer.ok && !isUseless(answer)) unanswered = answer;
    // The paper is one call. A reply that runs on until it is cut off counts as it is.
    return answer.ok ? { ...answer, cutOff: false } : answer;
  };
  // The model starts from nothing, or it would earn points for what it merely failed to withdraw.
  const reviewed = await reviewInMemory(
    fused(filed),
    { talks, items },
    { ...options, model, ask: asking, judge, team: [] },
  );
  if (unanswered) return unanswered;

  const found = await Promise.all(talks.map((one) => extractTalk(one, options, judge)));
  const candidates = [...filed, ...found.flat(2)].sort(byFusionOrder);
  const bodiesOf = async (): Promise<Map<number, string>> =>
    new Map(items.map(({ number, signal }) => [number, signal.body]));
  await markMatches(candidates, [], { judge, bodiesOf });
  const [points, built_in] = [pointsOf(reviewed.store), pointsOf(new MemoryStore([fused(candidates)]))];
  return { passed: points >= built_in, points, built_in, most: POINTS_OF_WORK * EXAM_KEY.length };
}
