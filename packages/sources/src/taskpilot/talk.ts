import { addDays, isClosed } from "@muster/schema";
import type { Draft } from "../draft.ts";
import type { Fields } from "../json/fields.ts";
import type { Shape } from "../json/shape.ts";
import { bullets, facts, paragraphs } from "../markdown.ts";
import { stateOf } from "../synonyms.ts";
import { readTime } from "../times.ts";
import { linksOf } from "./work.ts";

export const taskpilotTalk: Shape[] = [
  { recognises: (record) => record.has("id", "from", "subject"), read: (record) => [mail(record)] },
  { recognises: (record) => record.has("id", "channel", "content"), read: (record) => [chat(record)] },
  {
    recognises: (record) =>
      record.has("id", "title") && (record.has("action_items") || record.has("discussion_points")),
    read: (record) => [meeting(record)],
  },
  { recognises: (record) => record.has("id", "date", "start_time"), read: (record) => [event(record)] },
];

function mail(record: Fields): Draft {
  return {
    source: "email",
    id: record.text("id"),
    kind: "email",
    title: record.text("subject"),
    body: record.text("body"),
    at: record.text("timestamp", "date"),
    author: record.text("from"),
    thread: record.text("thread_id", "id"),
    urgency: record.text("priority"),
    labels: record.texts("labels"),
    to: record.get("to"),
    cc: record.get("cc"),
    links: linksOf(record),
  };
}

function chat(record: Fields): Draft {
  return {
    source: "slack",
    id: record.text("id"),
    kind: "message",
    body: record.text("content"),
    at: record.text("timestamp"),
    author: record.text("author"),
    thread: record.text("thread_id", "id"),
    labels: [record.text("channel")],
    links: linksOf(record),
  };
}

function meeting(record: Fields): Draft {
  return {
    source: "meetings",
    id: record.text("id"),
    kind: "meeting",
    title: record.text("title"),
    body: paragraphs(
      record.text("summary"),
      bullets("## Discussion", record.texts("discussion_points")),
      bullets("## Decisions", record.texts("decisions")),
      bullets("## Action items", record.list("action_items").map(actionItem)),
    ),
    at: [record.text("date"), record.text("start_time")].join(" ").trim(),
    author: record.text("note_taker", "organizer"),
    attendees: record.texts("attendees"),
    links: linksOf(record),
  };
}

function actionItem(item: Fields): string {
  const box = isClosed(stateOf(item.text("status")) ?? "open") ? "[x]" : "[ ]";
  const [assignee, due] = [item.text("assignee"), item.text("due_date")];
  const text = item.text("description", "title") ?? String(item.value);
  return [box, assignee && `@${assignee}:`, text.replace(/\s+/g, " "), due && `(due ${due})`].filter(Boolean).join(" ");
}

function event(record: Fields): Draft {
  const date = readTime(record.text("date") ?? "", "UTC");
  const start = `${date} ${record.text("start_time")}`;
  const end = `${date} ${record.text("end_time", "start_time")}`;
  const endsNextDay = readTime(end, "UTC") < readTime(start, "UTC");
  return {
    source: "calendar",
    id: record.text("id"),
    kind: "event",
    title: record.text("title"),
    body: paragraphs(record.text("description"), facts({ Location: record.text("location") })),
    state: record.text("status"),
    author: record.text("organizer"),
    start,
    end: endsNextDay ? end.replace(date, addDays(date, 1)) : end,
    attendees: record.texts("attendees"),
    recurrence: record.text("recurrence"),
    timezone: record.text("timezone"),
  };
}
