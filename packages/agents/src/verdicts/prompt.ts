import { type Level, levels, MINUTE, type Passage, type Signal, taskTypes, weekdays } from "@muster/schema";
import { Temporal } from "temporal-polyfill";
import { z } from "zod";
import { channelOf } from "../extract/conversations.ts";
import type { Prompt } from "../model/prompt.ts";
import type { Batch, Stretch } from "./batches.ts";

/** A task that the conversations may be about. */
export interface ShownTask {
  title: string;
  /** A tracker's name, or who spoke of it. */
  from: string;
  level: Level;
  owner?: string;
  due?: string;
  state?: "closed";
  /** The opening of a tracker item or an alert. Never talk. */
  text?: string;
}

export interface VerdictInput {
  batch: Batch;
  tasks: ShownTask[];
  team: string[];
  zone: string;
}

const item = z.object({
  lines: z.array(z.int()),
  tasks: z.array(z.int()),
  title: z.string(),
  state: z.enum(["open", "unsure", "done"]),
  level: z.enum(levels),
  type: z.enum(taskTypes),
  owner: z.string().nullable(),
  due: z.object({ words: z.string(), date: z.string() }).nullable(),
});
export type Proposed = z.infer<typeof item>;

const instructions = `You keep a team's work queue. Read its conversations and list each piece of work once.
Work is what someone on the team still has to do or decide: a request, a promise, a reported fault of theirs, an open \
or ongoing item in minutes, a post-mortem's follow-up, a question that waits for their answer. These are no work: news, \
opinions, ideas that nobody takes up, stories, jokes, private errands, advertising, invitations and notices that ask \
nothing of them, what is someone else's job, and what was done or answered on the spot.
One problem is often told in several places and in different words: by a user, a monitor and an engineer. All of that, \
with the steps to mend it, is one piece of work. Other work on the same system or for the same customer is not.
lines: the [numbers] that tell of it, the most telling first. Give the main line or two of EVERY message in the \
exchange about it: the report, each question, answer and opinion, the taking on, each update. Leave out thanks, jokes \
and a bot's echoes.
tasks: the ids of all listed tasks that are this same work, or none. Talk about a listed task is always listed. Where \
several listed tasks are one problem, list them together even with no lines.
title: what to do and to what, clear to someone who has read nothing, in the text's own terms and language. Under 80 characters.
state: "done" if it was asked for and is now finished or called off, "unsure" if a lead might not want it, else "open". \
Do not list what is only ever mentioned as finished.
level: "live" only if the team's own service is failing for its users now, "high" if it must be done within a day or two, \
"low" if it may wait for months, else "normal".
owner: who on the team was asked or has taken it, spelt as in the text, or null.
due: if the text sets a deadline, its exact words and the date as YYYY-MM-DD, or null.`;

export const verdictPrompt: Prompt<VerdictInput, { work: Proposed[] }> = {
  name: "extract",
  version: 2,
  tier: "standard",
  instructions,
  data: ({ batch, tasks, team, zone }) => ({
    team: team.length > 1 ? team : undefined,
    private_to: batch.owner ?? undefined,
    tasks: tasks.map((task, at) => ({ id: at + 1, ...task })),
    conversations: batch.stretches.map((stretch) => conversationOf(stretch, zone)),
  }),
  reply: z.object({ work: z.array(item) }),
};

const RECIPIENTS_SHOWN = 4;
/** A message that follows sooner is shown without its time. */
const PAUSE = 10 * MINUTE;

function headOf({ author, to = [], at }: Signal, before: Signal | undefined, zone: string): string {
  const time = Temporal.Instant.from(at).toZonedDateTimeISO(zone);
  const isLater = !before || Date.parse(at) - Date.parse(before.at) > PAUSE;
  const when =
    isLater && `${weekdays[time.dayOfWeek - 1]?.slice(0, 3)} ${time.toPlainDateTime().toString().slice(0, 16)}`;
  const recipients = to.length > 0 && `to ${to.slice(0, RECIPIENTS_SHOWN).join(", ")}`;
  return [when, author, recipients, to.length > RECIPIENTS_SHOWN && "and others"].filter(Boolean).join(" ");
}

function depthOf({ parent }: Passage, passages: Passage[]): number {
  const above = passages[parent];
  return above?.form === "item" ? 1 + depthOf(above, passages) : 0;
}

/** With as much of its layout as tells what it belongs to. Its own text cannot pass for a number. */
function lineOf(passage: Passage, number: number, passages: Passage[]): string {
  const { form, box, text } = passage;
  const opening = { heading: "\n# ", item: `\n${"  ".repeat(depthOf(passage, passages))}- `, line: "\n" };
  const words = text.replace(/\[(\d+)\]/g, "($1)");
  return `${form in opening ? opening[form as keyof typeof opening] : " "}[${number}] ${box === "ticked" ? "(done) " : ""}${words}`;
}

function conversationOf({ reading: { conversation, signals }, lines }: Stretch, zone: string): object {
  const { medium, passages, threaded } = conversation;
  const byMessage = [...Map.groupBy(lines, ({ passage }) => (passages[passage] as Passage).message)];
  const messages = byMessage.map(([message, own], at) => {
    const text = own.map(({ passage, number }, place) => {
      const [said, before] = [passages[passage] as Passage, passages[own[place - 1]?.passage ?? -1]];
      const isTurn = medium === "transcript" && said.speaker !== before?.speaker;
      return (isTurn ? `\n${said.speaker}:` : "") + lineOf(said, number, passages);
    });
    const head = headOf(signals[message] as Signal, at > 0 ? signals[message - 1] : undefined, zone);
    return `${head}: ${text.join("").trim()}`;
  });
  const [first] = signals;
  const place = medium === "chat" ? (first.labels?.[0] ?? channelOf(first)) : "";
  return {
    kind: [threaded && medium === "chat" ? "thread" : medium, place].filter(Boolean).join(" "),
    subject: passages[0]?.text || undefined,
    messages,
  };
}
