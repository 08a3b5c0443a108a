import type { Output } from "@muster/schema/operations/index";
import type { Need, SignalLine } from "@muster/schema/operations/queue";
import { paragraph, section, sections, table } from "./table.ts";
import { renderFactors, renderHeadline, renderQueue, renderSources } from "./tasks.ts";
import { dateAndTime, oneLine, paint } from "./text.ts";

function nameSignal({ source, id, author, at }: SignalLine, zone: string): string {
  return oneLine([`${source} ${id}`, author, dateAndTime(at, zone)].filter(Boolean).join(" · "));
}

export function renderFound({ items, signals }: Output<"task_search">, zone: string): string {
  const others = signals.flatMap((signal) => [
    paragraph(oneLine(signal.title)),
    paint("dim", paragraph(nameSignal(signal, zone), 4)),
  ]);
  return sections(items.length ? renderQueue(items, zone) : "No task matches.", section("Signals that match", others));
}

export function renderDigest({ since, counts, ...lists }: Output<"task_digest">, zone: string): string {
  const part = (heading: string, tasks: typeof lists.done, count = tasks.length): string =>
    section(heading, [
      ...tasks.map(({ id, title, assignee }) =>
        paragraph(oneLine(`${id} ${title}${assignee ? ` (${assignee})` : ""}`)),
      ),
      ...(count > tasks.length ? [paint("dim", paragraph(`and ${count - tasks.length} more`))] : []),
    ]);
  return sections(
    `Since ${dateAndTime(since, zone)}: ${counts.created} created, ${counts.done} done, ${counts.dismissed} dismissed.`,
    part("Done", lists.done, counts.done),
    part("Dismissed", lists.dismissed, counts.dismissed),
    part("You hold", lists.held),
    part("Ready", lists.ready),
  );
}

type InboxItem = Output<"inbox">["items"][number];

const QUESTIONS: Record<Need, { word: string; ask: (task: InboxItem) => string }> = {
  escalated: { word: "failing", ask: ({ failures }) => `It failed ${failures} times in a row: split or assign it` },
  probably_done: { word: "done?", ask: () => "A reply says that it is done: done or accept" },
  triage: { word: "real?", ask: ({ quote }) => `accept or dismiss: "${quote}"` },
  duplicate: { word: "same?", ask: ({ duplicates: [first] }) => `merge or apart: ${first?.id} ${first?.title}` },
};

export function renderInbox(tasks: InboxItem[]): string {
  if (!tasks.length) return "No task needs a decision.";
  return table(
    tasks,
    [
      { heading: "ID", cell: ({ id }) => id, style: () => "cyan" },
      {
        heading: "NEEDS",
        cell: ({ needs }) => needs.map((need) => QUESTIONS[need].word).join(" "),
        style: () => "yellow",
      },
      { heading: "TASK", cell: ({ title }) => title, fills: true },
      { heading: "OWNER", cell: ({ assignee }) => assignee, most: 14, needs: 90 },
    ],
    (task) => task.needs.map((need) => QUESTIONS[need].ask(task)).join(" · "),
  );
}

export function renderWhy(task: Output<"task_why">, zone: string): string {
  const origin = task.hidden
    ? `Found in prose, with a confidence of ${task.confidence.toFixed(2)}.`
    : "Filed on purpose.";
  const merges = task.merges.map(({ id, title, into, reason }) =>
    paragraph(oneLine(`${id} ${title ?? ""} → ${into} (${reason})`)),
  );
  return sections(
    `${renderHeadline(task)}\n${origin}`,
    section("Where it comes from", renderSources(task, zone)),
    section("Merged into it", merges),
    section(`Why it scores ${task.score.toFixed(2)}`, [renderFactors(task), paragraph(task.reasons.join(" · "))]),
  );
}

export function renderSignalWhy({ items }: Output<"signal_why">, zone: string): string {
  return sections(
    ...items.map((signal) =>
      section(
        nameSignal(signal, zone),
        signal.outcomes.flatMap(({ task_id, quote, reason }) => [
          paragraph(`${task_id ?? "No task"}: ${reason}`),
          ...(quote ? [paint("dim", paragraph(`"${oneLine(quote)}"`, 4))] : []),
        ]),
      ),
    ),
    ...items.map(({ body }) => section("It says", body ? [paragraph(body)] : [])),
  );
}
