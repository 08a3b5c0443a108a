import assert from "node:assert/strict";
import { atWallTime, type IncomingSignal, isClosed } from "@muster/schema";
import { parse } from "chrono-node";
import { sum } from "es-toolkit";
import { assertBegins, type Check, type Checks, equal, instant, type Sample, ZONE } from "./sample.ts";

type Alert = [name: string, status: string, fingerprint: string | null, start: string | null, severity: string | null];

const URGENCY: Record<string, string> = { highest: "critical", error: "high", warning: "medium", lowest: "low" };
const urgencyFor = (word: string): string => URGENCY[word.toLowerCase()] ?? word.toLowerCase();
const issues = ({ signals }: Sample): IncomingSignal[] => signals.filter(({ kind }) => kind === "issue");
const keyOf = (signal: IncomingSignal | undefined): string | undefined => signal?.keys?.[0];
const isDone = ({ first }: Sample): boolean => first.state === "done";
const comment: Check = (text: string, { signals }: Sample) => assertBegins(signals.at(-1)?.body, text);

/** Jira's and GitLab's events about a comment give the comment alone. */
function ofItem(check: Check): Check {
  return (expected, sample) => sample.first.kind === "message" || check(expected, sample);
}

export const alerts: Checks = {
  alerts(expected: Alert[], { signals }: Sample) {
    assert.equal(signals.length, expected.length);
    for (const [index, [name, status, fingerprint, start, severity]] of expected.entries()) {
      const alert = signals[index] ?? assert.fail();
      assert.ok(alert.title.includes(name), `"${alert.title}" does not name ${name}.`);
      assert.deepEqual(
        [alert.state, alert.id, alert.created, alert.urgency],
        [
          status === "resolved" ? "done" : "open",
          fingerprint ?? alert.id,
          start ? instant(start) : undefined,
          severity ? urgencyFor(severity) : undefined,
        ],
      );
    }
  },
  status: equal(({ signals }) => (signals.some(({ state }) => state === "open") ? "firing" : "resolved")),
  type: equal(isDone, (type) => type === "incident.resolved"),
  action: equal(isDone, (action) => action === "resolved"),
  incident: equal(({ first }) => first.id),
  issue: equal(({ first }) => first.id),
  "short id": equal(({ first }) => keyOf(first)),
  title: equal(({ first }) => first.title),
  urgency: equal(({ first }) => first.urgency, urgencyFor),
  level: equal(({ first }) => first.urgency, urgencyFor),
  at: equal(({ first }) => first.at, instant),
  link: equal(({ first }) => first.url ?? "null"),
  "event id": null,
};

const repository: Check = (name: string, { signals }: Sample) => {
  for (const { id } of signals) assert.match(id, new RegExp(`(^|/)${RegExp.escape(name)}[#!@/]`));
};
const number: Check = (expected: number, { first }: Sample) => {
  // A pipeline's own number is not kept: all runs on a branch are one alert.
  if (first.kind !== "alert") assert.equal(/[#!](\d+)$/.exec(first.thread ?? first.id)?.[1], String(expected));
};

export const forge: Checks = {
  repository,
  project: repository,
  number,
  iid: number,
  title: equal(({ first }) => first.title),
  state: equal(
    ({ first }) => isClosed(first.state),
    (state: string) => /^(closed|merged|success)$/.test(state),
  ),
  merged: equal(isDone),
  labels: equal(({ first }) => first.labels),
  assignees: equal(
    ({ first }) => first.assignee,
    (names: string[]) => names[0],
  ),
  reviewer: equal(({ first }) => first.reviewers?.at(-1)),
  comment,
  note: comment,
  commits: equal(({ signals }) => signals.length),
  name: (name: string, { first }: Sample) => assertBegins(first.title, name),
  conclusion: equal(isDone, (conclusion) => conclusion === "success"),
  "updated as written": equal(({ first }) => first.at, instant),
  "issue numbers by page": equal(
    ({ signals }) => signals.map(({ id }) => Number(id.split("#")[1])),
    (pages: number[][]) => pages.flat(),
  ),
  "hook id": equal(
    ({ signals }) => signals,
    () => [],
  ),
  action: null,
  kind: null,
  sender: null,
  ref: null,
  deleted: null,
  pages: null,
  "pages with a next link": null,
};

/** By another parser than the one under test. */
function wallTime(written: string): string {
  const date = parse(written.replace(/^(\w+)\/(\w+)\/(\d\d) /, "$1 $2 20$3 "), { timezone: 0 })[0]?.date();
  return atWallTime(date?.toISOString().slice(0, 19) ?? "", ZONE);
}

export const jira: Checks = {
  issues: equal((sample) => issues(sample).length),
  first: equal(({ first }) => [keyOf(first), first.title]),
  last: equal((sample) => keyOf(issues(sample).at(-1))),
  "first created": equal(({ first }) => `${first.created?.slice(0, 19)}Z`),
  "created as written": equal(({ first }) => first.created, wallTime),
  "by status": equal(
    (sample) => issues(sample).filter(({ state }) => isClosed(state)).length,
    (counts: Record<string, number>) =>
      sum(Object.entries(counts).map(([status, count]) => (/^(done|closed|resolved)$/i.test(status) ? count : 0))),
  ),
  "repeated values in first row"(columns: Record<string, string[]>, { first }: Sample) {
    const kept = Object.entries(columns).flatMap(([name, values]) => (/^(label|component)/i.test(name) ? values : []));
    assert.deepEqual(first.labels?.toSorted() ?? [], kept.sort());
  },
  descriptions(descriptions: Record<string, string>, sample: Sample) {
    for (const [key, text] of Object.entries(descriptions)) {
      assertBegins(issues(sample).find((issue) => keyOf(issue) === key)?.body, text);
    }
  },
  event: equal(
    ({ first }) => first.state === "dismissed",
    (event: string) => event.endsWith("_deleted"),
  ),
  key: equal(({ first }) => (first.thread ?? first.id).split("/").at(-1)),
  summary: ofItem(equal(({ first }) => first.title)),
  category: ofItem(equal(isDone, (category) => category === "done")),
  priority: ofItem(equal(({ first }) => first.urgency, urgencyFor)),
  assignee: equal(({ first }) => first.assignee),
  comment,
  status: null,
  changed: null,
  columns: null,
  "repeated headers": null,
  "cells with line breaks": null,
};
