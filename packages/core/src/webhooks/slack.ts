import type { JournalEvent, Urgency } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import type { TaskRow } from "@muster/schema/tables";
import truncate from "es-toolkit/compat/truncate";
import type { Context } from "../runtime/context.ts";
import { MORNING_PLAN, type MorningPlan } from "./morning.ts";
import type { Message } from "./post.ts";

const LONGEST_LINE = 300;
const PLAN_LINES = 12;

type Changes = Partial<Record<keyof TaskRow, { to: unknown }>>;

interface Notice {
  when(event: JournalEvent): boolean;
  lines(context: Context, event: JournalEvent): Promise<string[]> | string[];
}

/** All that is worth interrupting people for. */
const notices: Notice[] = [
  {
    when: ({ type, data }) => type === "task.created" && data.urgency === "critical",
    lines: aboutTask("New critical task"),
  },
  {
    when: ({ type, data }) => type !== "task.reopened" && (data.changes as Changes)?.urgency?.to === "critical",
    lines: aboutTask("Now critical"),
  },
  {
    // An outage that returns is news. That a member reopened a task is not.
    when: (event) => event.type === "task.reopened" && event.interface === "run",
    lines: aboutTask("Critical again", "critical"),
  },
  { when: ({ type }) => type === "task.escalated", lines: aboutTask("Escalated after repeated failures") },
  {
    when: ({ type }) => type === "approval.requested",
    lines: (context, { actor, data }) => [
      `${actor} asks for approval ${data.id}: ${data.title}`,
      ...linkTo(context, `inbox?at=${data.id}`),
    ],
  },
  { when: ({ type }) => type === MORNING_PLAN, lines: (_, { data }) => planLines(data as MorningPlan) },
];

function aboutTask(headline: string, urgency?: Urgency): Notice["lines"] {
  return async (context, { task_id, at }) => {
    const tasks = await context.store.webhooks.taskIfOpenAt(taskId.parse(task_id), at, urgency);
    return tasks.flatMap(({ title, assignee }) => [
      `${headline}: ${task_id} ${title}`,
      assignee ? `Assigned to ${assignee}` : "Nobody is assigned",
      ...linkTo(context, `queue?task=${task_id}`),
    ]);
  };
}

/** With no public address, a link would lead readers to their own machines. */
function linkTo({ runtime: { settings } }: Context, route: string): string[] {
  return settings.publicUrl ? [`${settings.publicUrl}/#/${route}`] : [];
}

function planLines({ member, date, zone, load, tasks }: MorningPlan): string[] {
  const clock = new Intl.DateTimeFormat("en-GB", { timeZone: zone, timeStyle: "short" });
  const lines = tasks.map(({ start, task_id, title }) => `${clock.format(new Date(start))} ${task_id} ${title}`);
  const more = lines.length > PLAN_LINES ? [`and ${lines.length - PLAN_LINES} more`] : [];
  return [`Plan for ${member}, ${date} (${load} load)`, ...lines.slice(0, PLAN_LINES), ...more];
}

/** Slack reads `<…>` as a mention or link even with its markup off. */
function asText(line: string): string {
  return truncate(line.replace(/\s+/g, " "), { length: LONGEST_LINE, omission: "…" })
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

export async function slackMessage(context: Context, event: JournalEvent): Promise<Message | undefined> {
  if (event.data.imported) return undefined;
  const lines = await notices.find(({ when }) => when(event))?.lines(context, event);
  if (!lines?.length) return undefined;
  const text = lines.map(asText).join("\n");
  return { body: JSON.stringify({ text, mrkdwn: false, unfurl_links: false, unfurl_media: false }) };
}
