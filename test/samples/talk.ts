import assert from "node:assert/strict";
import type { IncomingSignal } from "@muster/schema";
import { countBy, uniq } from "es-toolkit";
import { assertBegins, type Checks, equal, instant, type Sample, squeezed } from "./sample.ts";

const unbracketed = (id: string): string => id.replace(/^<|>$/g, "");
const mails = ({ signals }: Sample): IncomingSignal[] => signals.filter(({ kind }) => kind === "email");
const invitation = ({ signals }: Sample): IncomingSignal | undefined => signals.find(({ kind }) => kind === "event");
const rawText = ({ reading }: Sample): string => Buffer.from(reading.signals[0]?.raw ?? []).toString();
const isReply = ({ id, thread }: IncomingSignal): boolean => thread !== id;
const tsOf = (id: string | undefined): string | undefined => id?.split("/").at(-1);
const stamps = ({ signals }: Sample): unknown[] => signals.map(({ id }) => tsOf(id)).sort();
const channelOf = ({ labels }: IncomingSignal): string => labels?.[0]?.slice(1) ?? "";

export const email: Checks = {
  subject: equal(({ first }) => first.title),
  sender: equal(({ first }) => first.author),
  date(date: string, sample: Sample) {
    if (/^\d/.test(date)) assert.equal(sample.first.at, instant(date));
    // A server's own stamp may stand in for the date. The present may not.
    else assert.ok(!sample.first.at || rawText(sample).includes(` ${sample.first.at.slice(0, 4)} `));
  },
  "message id": equal(({ first }) => first.id, unbracketed),
  "in reply to"(parent: string, sample: Sample) {
    const root = /^References:\s*(<[^>]+>)/im.exec(rawText(sample))?.[1];
    assert.equal(sample.first.thread, unbracketed(root ?? parent));
  },
  begins(beginning: string, { first, file, preface }: Sample) {
    const newText = /new text is `(.+?)`/.exec(preface)?.[1];
    if (newText && /^reply-(?!with-)/.test(file)) assert.equal(first.body, newText);
    else assertBegins(first.body, beginning);
  },
  headers(headers: Record<string, string>, { first }: Sample) {
    // A list's headers alone do not say whether a person wrote the mail.
    if (Object.keys(headers).some((name) => /auto/i.test(name))) assert.equal(first.automated, true);
    else assert.equal(first.kind, "email");
  },
  "calendar method": equal(
    (sample) => invitation(sample)?.state,
    (method: string) => ({ REQUEST: "open", PUBLISH: "open", CANCEL: "dismissed" })[method],
  ),
  "event start": equal((sample) => invitation(sample)?.start, instant),
  messages: equal((sample) => mails(sample).length),
  replies: equal((sample) => mails(sample).filter(isReply).length),
  subjects: equal((sample) => countBy(mails(sample), ({ title }) => title)),
  dates: equal(
    (sample) => mails(sample).map(({ at }) => at),
    (dates: string[]) => dates.map(instant),
  ),
  body: null,
  "named parts": null,
};

export const slack: Checks = {
  channel: equal(({ first }) => first.id.split("/")[0]),
  user(user: string, { first, facts }: Sample) {
    assert.ok(facts.has("bot") ? first.author : first.author === user, `The author is ${first.author}.`);
  },
  bot: equal(
    ({ first }) => first.automated,
    () => true,
  ),
  subtype(subtype: string, { first }: Sample) {
    assert.equal(first.state, subtype === "message_deleted" ? "dismissed" : "open");
    if (subtype === "channel_join") assert.equal(first.automated, true);
  },
  "message ts": equal(({ first }) => tsOf(first.id)),
  "thread ts": equal(({ first }) => tsOf(first.thread)),
  text: (text: string, { first }: Sample) =>
    assertBegins(first.body, text.replace(/<#\w+\|/g, "#").replace(/[<>]/g, "")),
  challenge: equal(
    ({ signals }) => signals,
    () => [],
  ),
  users(users: number, { signals }: Sample) {
    const people = uniq(signals.filter(({ automated }) => !automated).map(({ author }) => author ?? ""));
    assert.ok(people.length <= users && !people.some((name) => /^[UW][A-Z\d]{8,}$/.test(name)), `${people} wrote.`);
  },
  channels: equal(({ signals }) => uniq(signals.map(channelOf))),
  messages: equal(({ signals }) => countBy(signals, channelOf)),
  "by subtype": equal(
    ({ signals }) => signals.filter(({ automated }) => !automated).length,
    ({ none = 0, file_share = 0, file_comment = 0, thread_broadcast = 0 }: Record<string, number>) =>
      none + file_share + file_comment + thread_broadcast,
  ),
  "in threads": equal(({ signals }) => {
    const threads = new Set(signals.filter(isReply).map(({ thread }) => thread));
    return signals.filter(({ thread }) => threads.has(thread)).length;
  }),
  "earliest ts": equal((sample) => stamps(sample)[0]),
  "latest ts": equal((sample) => stamps(sample).at(-1)),
  "event id": null,
  type: null,
  attachments: null,
  "day files": null,
};

export const transcripts: Checks = {
  title: equal(({ first }) => first.title),
  "lines marked as actions"(lines: string[], { first }: Sample) {
    for (const line of lines) assert.ok(squeezed(first.body).includes(squeezed(line)), `"${line}" is missing.`);
  },
  "cues by speaker": equal(
    ({ first }) => first.attendees ?? [],
    (cues: Record<string, number>) => Object.keys(cues).filter((speaker) => speaker !== "(none)"),
  ),
  "first text"(text: string, { first }: Sample) {
    const speaker = `${first.attendees?.[0]}: `;
    assertBegins(first.body.replace(speaker, ""), text.replace(speaker, ""));
  },
  cues: null,
  "first start": null,
  "last end": null,
};
