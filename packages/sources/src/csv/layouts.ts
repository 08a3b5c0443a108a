import { type Draft, digest } from "../draft.ts";
import { linearUrgency, meaningOfLabels, stateOf, trackerState, typeOf, urgencyOf } from "../synonyms.ts";
import { facts, paragraphs } from "../text.ts";
import type { Row } from "./row.ts";

interface Origin {
  file: string;
  /** Names a row that has no id of its own. */
  makeId(row: Row): string;
}

const TRACKER_KEY = /^[A-Z][A-Z\d_]*-\d+$/;

/** Reads a row of Jira's export, of Linear's, or of any table of tasks. */
export function rowDrafts(row: Row, origin: Origin): Draft[] {
  const key = row.text("key");
  if (key && TRACKER_KEY.test(key)) return jiraDrafts(row, key);
  const id = row.text("id") ?? key;
  if (id && TRACKER_KEY.test(id) && row.has("team") && (row.has("cycle") || row.has("author", "estimate"))) {
    const urgency = linearUrgency(row.text("urgency"));
    return [{ ...task(row), source: "linear", id, keys: [id], urgency, estimate_minutes: undefined }];
  }
  return [plainDraft(row, id, origin)];
}

/** What tells a row without an id from its neighbours, and outlasts a change of its status or date. */
export function identityOf(row: Row): string {
  return digest([row.title, row.body, row.text("assignee")].join("|"));
}

function task(row: Row): Draft {
  const meaning = meaningOfLabels(row.list("labels"));
  // A deadline such as "next sprint" is worth keeping, though it is no date.
  const dueInWords = /\d/.test(row.text("due") ?? "") ? undefined : row.text("due");
  return {
    kind: "issue",
    title: row.title,
    body: paragraphs(row.body, facts({ Environment: row.text("environment"), Due: dueInWords })),
    at: row.time("updated"),
    state: stateOfRow(row),
    created: row.time("created"),
    author: row.text("author"),
    url: row.text("url"),
    assignee: row.text("assignee"),
    due: dueInWords ? undefined : row.time("due"),
    urgency: urgencyOf(row.text("urgency")) ?? meaning.urgency,
    type: typeOf(row.text("type")) ?? meaning.type,
    estimate_minutes: estimateOf(row),
    labels: meaning.labels,
    links: row.list("links"),
    blocked_by: row.list("blocked_by"),
  };
}

function stateOfRow(row: Row): string {
  const name = row.text("state");
  const isSet = (cell: string | undefined): boolean =>
    /^(true|yes|y|x|1|done|✓|✔|☑)$|\d[-/. ]\w+[-/. ,]+\d/i.test(cell?.slice(0, 50) ?? "");
  if (isSet(row.text("cancelled"))) return "dismissed";
  if (isSet(row.text("completed")) && stateOf(name) !== "dismissed") return "done";
  return trackerState({ name, category: row.text("category"), resolution: row.text("resolution") });
}

/** A bare number under "Estimate" may be points, and is left out. */
function estimateOf(row: Row): number | undefined {
  const numberIn = (cell: string | undefined): number => Number(cell?.normalize("NFKC").replace(",", "."));
  const [, amount, unit] = /^(\d{1,4}(?:[.,]\d+)?) ?([hm])/i.exec(row.text("estimate") ?? "") ?? [];
  return [
    numberIn(row.text("minutes")),
    numberIn(row.text("hours")) * 60,
    numberIn(amount) * (unit?.toLowerCase() === "h" ? 60 : 1),
  ].find((minutes) => minutes > 0);
}

function jiraDrafts(row: Row, key: string): Draft[] {
  const seconds = row
    .all("seconds")
    .map(Number)
    .findLast((number) => number > 0);
  const guarded = row.has("security_level") ? Boolean(row.text("security_level")) : undefined;
  const issue = { ...task(row), source: "jira", id: key, keys: [key], estimate_minutes: seconds && seconds / 60 };
  const comments = row.all("comment").flatMap((cell): Draft[] => {
    const [, at, author, body] = /^([^;]{1,30}\d:\d\d[^;]{0,10});([^;]*);(.*\S.*)$/s.exec(cell) ?? [];
    const id = `${key}/comment-${digest(cell)}`;
    return at ? [{ source: "jira", id, kind: "message", body, at: row.readTime(at), author, thread: key }] : [];
  });
  return [issue, ...comments].map((draft) => ({ ...draft, private: guarded, provenance: { guarded } }));
}

function plainDraft(row: Row, id: string | undefined, { file, makeId }: Origin): Draft {
  // Every table has a row 1, so an id counts only within its file.
  const inFile = (name: string): string => `${file}#${name.replace(/^#/, "")}`;
  return {
    ...task(row),
    source: "csv",
    id: id ? inFile(id) : makeId(row),
    keys: id && TRACKER_KEY.test(id) ? [id] : [],
    blocked_by: row
      .list("blocked_by")
      .filter(Boolean)
      .map((name) => (TRACKER_KEY.test(name) ? name : inFile(name))),
  };
}
