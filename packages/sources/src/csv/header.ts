import { synonyms } from "../synonyms.ts";

/** The columns that Muster reads, by the names that trackers and people give them. */
export const columnOf = synonyms({
  key: "issue key",
  id: "task id, ticket id, work item id, ticket, number, no, ref",
  title: "summary, subject, task name, task title, issue title",
  task: "action, action item, to do, issue, work item, card name",
  name: "item",
  body: "description, details, notes, note, content, card description",
  state: "status",
  category: "status category",
  resolution: "",
  completed: "completed at, done, complete, completed date",
  cancelled: "canceled",
  urgency: "priority, severity, prio",
  type: "issue type, work type, work item type, kind",
  assignee: "assigned to, assigned, assignees, owner, responsible, who",
  author: "reporter, creator, created by, requester",
  created: "created at, created date, created on, created time, date created",
  updated: "updated at, updated date, last updated, last modified, modified, changed date",
  due: "due date, due on, due by, deadline, target date",
  labels: "label, tags, tag, component/s, components",
  minutes: "estimate minutes, estimate (min), estimated minutes",
  hours: "estimate hours, estimate (h), estimated hours",
  seconds: "remaining estimate, original estimate",
  estimate: "",
  blocked_by:
    "depends on, dependencies, blocked by (dependencies), inward issue link (blocks), inward issue link (blocker)",
  links: "related to, inward issue link (relates), outward issue link (relates)",
  url: "link",
  environment: "",
  security_level: "",
  comment: "comments",
  team: "",
  cycle: "cycle number, parent issue, project id",
});

export type Column = NonNullable<ReturnType<typeof columnOf>>;

/** The first of these that a table has holds its titles. */
export const titleColumns: Column[] = ["title", "task", "name", "body"];
/** A "Name" or a "Description" may be of anything, but not beside one of these. */
const SIGNS_OF_WORK: Column[] = ["title", "task", "state", "completed", "due", "assignee", "urgency"];

const DELIMITERS = [",", ";", "\t"];
const LINES_ABOVE_HEADER = 10;

export interface Header {
  delimiter: string;
  /** Where its line begins. */
  start: number;
}

/** Finds the line that names a table's columns, below any title. */
export function findHeader(text: string): Header | undefined {
  let start = 0;
  for (const line of text.split("\n", LINES_ABOVE_HEADER)) {
    const delimiter = DELIMITERS.find((candidate) => namesColumns(line.split(candidate, 2000), start === 0));
    if (delimiter) return { delimiter, start };
    if (start === 0 && /^"?(title|task)"?\s*$/i.test(line)) return { delimiter: ",", start };
    start += line.length + 1;
  }
  return undefined;
}

function namesColumns(cells: string[], isFirstLine: boolean): boolean {
  const known = cells.flatMap((cell) => (cell.length < 50 && !cell.includes(":") && columnOf(cell)) || []);
  const hasTitle = known.includes("title") || known.includes("task");
  if (isFirstLine && cells.length > 1 && hasTitle && !/[.?!]\s*$/.test(cells.at(-1) ?? "")) return true;
  return (
    known.length > 1 && [titleColumns, SIGNS_OF_WORK].every((group) => group.some((column) => known.includes(column)))
  );
}

/** Also a table of something else, so that it gets a clear answer and is not taken for notes. */
export function isTable(head: string): boolean {
  if (findHeader(head)) return true;
  const lines = head
    .trim()
    .replace(/"[^"]*"/g, "x")
    .split(/\r?\n/, 6)
    .slice(0, 5);
  return DELIMITERS.some((delimiter) => {
    const widths = new Set(lines.map((line) => line.split(delimiter).length));
    return (
      lines.length > 1 && widths.size === 1 && !widths.has(1) && new RegExp(`\\S${delimiter}\\S`).test(lines[0] ?? "")
    );
  });
}
