import type { Task, TaskSummary, Urgency } from "@muster/schema";
import { counted } from "@muster/schema/words";
import { paragraph, section, sections, table } from "./table.ts";
import { dateAndTime, oneLine, paint, type Style } from "./text.ts";

const URGENCY_STYLES: Record<Urgency, Style | undefined> = {
  critical: "red",
  high: "yellow",
  medium: undefined,
  low: "dim",
};

function factsOf(task: TaskSummary, zone: string): string[] {
  const sources = new Set(task.signals.map(({ source }) => source)).size;
  return [
    task.live && "LIVE",
    task.pinned && "pinned",
    task.private && "private",
    task.blocked_by.length > 0 && `waits for ${task.blocked_by.join(", ")}`,
    task.waiting_on && `blocked: ${task.waiting_on}`,
    task.probably_done && "probably done",
    task.holder && `held by ${task.holder}`,
    task.kind === "scout" && "scout",
    task.failures > 0 && counted(task.failures, "failure"),
    task.start_at && `from ${dateAndTime(task.start_at, zone)}`,
    sources > 1 && counted(sources, "source"),
  ].filter((fact) => typeof fact === "string");
}

export function renderQueue(tasks: TaskSummary[], zone: string): string {
  if (!tasks.length) return 'No tasks. Bring some in with "muster run FILE" or "muster capture TEXT".';
  return table(
    tasks,
    [
      { heading: "ID", cell: ({ id }) => id, style: () => "cyan" },
      { heading: "SCORE", cell: ({ score }) => score.toFixed(1).padStart(5) },
      { heading: "URGENCY", cell: ({ urgency }) => urgency, style: ({ urgency }) => URGENCY_STYLES[urgency] },
      { heading: "TASK", cell: ({ title }) => title, style: ({ live }) => (live ? "bold" : undefined), fills: true },
      { heading: "STATUS", cell: ({ status }) => status, needs: 70 },
      { heading: "OWNER", cell: ({ assignee }) => assignee, most: 14, needs: 90 },
      { heading: "DUE", cell: ({ due }) => due && dateAndTime(due, zone).slice(5, 10), needs: 100 },
    ],
    (task) => [...factsOf(task, zone), ...task.reasons].join(" · "),
  );
}

export function renderHeadline(task: Pick<Task, "id" | "title">): string {
  return `${paint("cyan", task.id)} ${paint("bold", oneLine(task.title))}`;
}

export function renderFactors({ factors }: Task): string {
  return table(factors, [
    { heading: "", cell: ({ name }) => name.replace("_", " ") },
    { heading: "", cell: ({ score }) => `${"█".repeat(Math.round(score)).padEnd(10, "░")} ${score.toFixed(1)}` },
    { heading: "", cell: ({ weight }) => `× ${weight.toFixed(2)}`, style: () => "dim" },
    { heading: "", cell: ({ reason }) => reason, fills: true },
  ]);
}

export function renderSources({ signals }: Task, zone: string): string[] {
  return signals.flatMap(({ source, id, url, author, at, quote, joined }) => [
    paragraph([`${source} ${id}`, author, dateAndTime(at, zone), url].filter(Boolean).join(" · ")),
    paint("dim", paragraph(`"${oneLine(quote)}"${joined ? ` (${joined})` : ""}`, 4)),
  ]);
}

const LINK_WORDS: Record<Task["links"][number]["kind"], Record<"to" | "from", string>> = {
  depends: { to: "waits for", from: "blocks" },
  related: { to: "related to", from: "related to" },
  episode: { to: "came back after", from: "came back as" },
  discovered_from: { to: "found during", from: "led to" },
  apart: { to: "not the same as", from: "not the same as" },
};

export function renderDuplicates({ similar }: Task): string {
  const lines = similar
    .filter(({ likely }) => likely)
    .map(({ id, title, reason }) => paragraph(`${id} ${title} (${reason})`));
  return section("Possible duplicates", lines);
}

const DESCRIPTION_SHOWN = 4000;

function renderDescription(text: string): string {
  return paragraph(text.length > DESCRIPTION_SHOWN ? `${text.slice(0, DESCRIPTION_SHOWN)}… (--json has it all)` : text);
}

export function renderTask(task: Task, zone: string): string {
  const { audit, description } = task;
  const facts = [
    ...[task.status, task.urgency, task.type, task.assignee ?? "unassigned"],
    ...(task.due ? [`due ${dateAndTime(task.due, zone)}`] : []),
    ...(task.estimate_minutes ? [`${task.estimate_minutes} min`] : []),
    ...(task.parent ? [`part of ${task.parent}`] : []),
    ...factsOf(task, zone),
    ...task.skills.map((skill) => `needs ${skill}`),
    ...task.labels.map((label) => `#${label}`),
  ];

  const lines = (texts: (string | false | null)[]): string[] => texts.flatMap((text) => (text ? paragraph(text) : []));
  return sections(
    [renderHeadline(task), paragraph(facts.join(" · "), 0), ...lines([task.notice])].join("\n"),
    renderDescription(description),
    ...task.merged.map((was) =>
      section(`From ${was.id}`, [paragraph(was.title), renderDescription(was.description)].filter(Boolean)),
    ),
    section(
      `Score ${task.score.toFixed(2)}`,
      task.factors.length ? [renderFactors(task), ...lines([task.reasons.join(" · ")])] : [],
    ),
    audit
      ? section(
          `Audit ${audit.score}, ${audit.verdict.replace("_", " ")}`,
          lines([audit.missing.length > 0 && `Missing: ${audit.missing.join(", ")}`, ...audit.questions]),
        )
      : "",
    section("Goals", lines(task.goal_chain.map(({ id, title, why }) => `${id} ${title}${why && `: ${why}`}`))),
    section("Sources", renderSources(task, zone)),
    section(
      "Links",
      lines(
        task.links.map((link) => `${LINK_WORDS[link.kind][link.direction]} ${link.id} ${link.title} (${link.status})`),
      ),
    ),
    renderDuplicates(task),
    section(
      "Comments",
      lines(task.comments.map(({ author, at, text }) => `${author ?? "Muster"}, ${dateAndTime(at, zone)}: ${text}`)),
    ),
  );
}
