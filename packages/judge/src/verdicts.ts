import type { Level, Verdict, Words } from "@muster/schema/judge";
import { maxBy, meanBy, range, sumBy } from "es-toolkit";
import type { Outputs, Span } from "./outputs.ts";
import type { Window } from "./windows.ts";

/** A passage that is less likely to tell of work is no evidence. */
const EVIDENCE = 0.2;
/** A wrong join hides work. Notes tell of one thing in many lines, and a channel of many things in turn. */
const SAME_IN_NOTES = 0.35;
const SAME = 0.6;
const SAME_IN_A_CHANNEL = 0.8;
/** In a thread, "Done" or "Will do today" has no subject of its own. */
const SAME_IF_BRIEF = 0.15;
const BRIEF_WORDS = 4;
/** In a channel, messages that are further apart are compared as two findings are, with Fuse's vetoes. */
const TURNS_IN_REACH = 5;
/** From this probability on, a message that states no work is attached to the work that it discusses. */
const DISCUSSES = 0.7;
/** A mistaken "live" interrupts the team, and a mistaken "done" hides work. */
const SURELY_LIVE = 0.55;
const SURELY_DONE = 0.6;
const SURELY_OVER = 0.85;

/** How many turns of the talk lie between a passage and the nearest of a group. */
function turnsFrom(group: number[], passage: number, { places }: Window): number {
  const turnOf = (at: number): number => places[at]?.[0] ?? 0;
  return Math.min(...group.map((other) => Math.abs(turnOf(other) - turnOf(passage))));
}

/** Sorts the passages that tell of work into pieces of work, each with its likeliest passage first. */
function groupsIn(window: Window, outputs: Outputs): number[][] {
  const { listed, automated, isChannel, isNotes } = window;
  const telling = range(1, listed.length).filter(
    (at) => !automated[at] && (listed[at] || outputs.work(at).any >= EVIDENCE),
  );

  const groups: number[][] = [];
  const rank = (at: number): number => Number(listed[at]) + outputs.work(at).any;
  for (const passage of telling.sort((a, b) => rank(b) - rank(a))) {
    const sameness = (group: number[]): number => meanBy(group, (other) => outputs.same(passage, other));
    // Whoever listed two items meant two things.
    const isInReach = (group: number[]): boolean => !isChannel || turnsFrom(group, passage, window) <= TURNS_IN_REACH;
    const closest = listed[passage] ? undefined : maxBy(groups.filter(isInReach), sameness);
    const isElsewhere = isChannel && closest && turnsFrom(closest, passage, window) > 0;
    const isBrief = window.isChat && !isChannel && (window.texts[passage]?.split(" ").length ?? 0) <= BRIEF_WORDS;
    const bar = isElsewhere ? SAME_IN_A_CHANNEL : isBrief ? SAME_IF_BRIEF : isNotes ? SAME_IN_NOTES : SAME;
    if (closest && sameness(closest) >= bar) closest.push(passage);
    else groups.push([passage]);
  }
  return groups;
}

function levelOf({ live, high, low }: Record<Level, number>): Level {
  if (live >= SURELY_LIVE) return "live";
  if (live + high >= 0.5) return "high";
  return low >= 0.5 ? "low" : "normal";
}

function verdictOn(group: number[], groups: number[][], window: Window, outputs: Outputs): Verdict {
  const wordsOf = (place: number, span: Span): Words & Pick<ReturnType<Outputs["words"]>, "form"> => {
    const { start, end, form } = outputs.words(place, span);
    return { passage: window.indexes[place] as number, text: window.texts[place]?.slice(start, end) ?? "", form };
  };
  // A message that tells of other work, or is far off in a channel, names nothing of this work.
  const isOurs = (place: number): boolean => {
    const turns = turnsFrom(group, place, window);
    if (place === 0 || turns === 0) return true;
    return (
      !groups.some((other) => turnsFrom(other, place, window) === 0) && (!window.isChannel || turns <= TURNS_IN_REACH)
    );
  };
  const pointedTo = (from: number[], span: Exclude<Span, "phrase">): ReturnType<typeof wordsOf> | undefined => {
    const place = outputs.pointer(from, span);
    return place !== undefined && isOurs(place) ? wordsOf(place, span) : undefined;
  };
  const [first = 0] = group;
  const fitness = (at: number): number => outputs.lead(at) + Math.log(outputs.work(at).any);
  const lead = window.listed[first] ? first : (maxBy(group, fitness) ?? first);
  const level = levelOf(outputs.levels(group));
  const doneAt = (at: number): number => outputs.work(at).any - outputs.work(at).open;
  // A reply has the last word, but in an outage its "done" may tell of one step.
  const last = Math.max(...group);
  const isReply = level !== "live" && turnsFrom([Math.min(...group)], last, window) > 0;
  const done = Math.max(sumBy(group, doneAt) / sumBy(group, (at) => outputs.work(at).any), isReply ? doneAt(last) : 0);
  const isDone = done >= (level === "live" || window.listed[first] ? SURELY_OVER : SURELY_DONE);
  const work = Math.max(...group.map((at) => outputs.work(at).any));
  return {
    phrase: wordsOf(lead, "phrase"),
    topic: pointedTo([lead], "topic"),
    evidence: [lead, ...group.filter((at) => at !== lead)].map((at) => window.indexes[at] as number),
    state: isDone ? "done" : "open",
    level,
    type: outputs.type(group),
    probability: work * (isDone ? done : 1 - done),
    owner: pointedTo(group, "owner"),
    deadline: pointedTo(group, "deadline"),
  };
}

/** For each group, the passages of other messages that discuss its work. That was taught for chat alone. */
function discussionsOf(groups: number[][], window: Window, outputs: Outputs): number[][] {
  const others = range(1, window.isChat ? window.texts.length : 1).filter(
    (at) => !window.automated[at] && groups.every((group) => turnsFrom(group, at, window) > 0),
  );
  const shares = others.map((at) => outputs.discusses(at, groups));
  return groups.map((_, group) => others.filter((_, at) => (shares[at]?.[group] ?? 0) >= DISCUSSES));
}

export function verdictsOn(window: Window, outputs: Outputs): Verdict[] {
  const groups = groupsIn(window, outputs);
  const discussions = discussionsOf(groups, window, outputs);
  return groups.map((group, at) => ({
    ...verdictOn(group, groups, window, outputs),
    discussion: discussions[at]?.map((place) => window.indexes[place] as number),
  }));
}
