// What the filter language's terms mean, for one member at one time.
import { foldName } from "@muster/agents/directory";
import { after, type Instant, localDate, statuses, taskKinds, taskTypes, urgencies } from "@muster/schema";
import { goalId, taskId } from "@muster/schema/operations/contract";
import type { Condition, Flag } from "@muster/store/task-conditions";
import { queryFor, wordsSought } from "../indexing.ts";
import type { Context } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { loadTeam, type Team } from "../team.ts";
import { type Filter, parseFilter, refusal, type Term } from "./parse.ts";
import { periodOf } from "./periods.ts";

type Scope = Context & { team: Team };
type Field = (term: Term, scope: Scope) => Condition | Promise<Condition>;

const GOALS_READ = 1000;
const KINDS_OF_SOURCE: Record<string, string> = { mail: "email", "e-mail": "email", chat: "message" };

export const OPEN: Condition = { flag: "open" };

function choice<Name extends string>({ field, value, place }: Term, names: readonly Name[]): Name {
  const name = names.find((known) => known === value.toLowerCase().replace(/[ -]/g, "_"));
  if (!name) throw refusal(place, `${field} has no value "${value}". It takes ${names.join(", ")}.`);
  return name;
}

function orNone(flag: Flag, field: Field): Field {
  return (term, scope) => (term.value.toLowerCase() === "none" ? { not: { flag } } : field(term, scope));
}

/** All that sources call the member, or else the name itself. */
export function namesOf(name: string, actor: string | null, { members, directory }: Team): string[] {
  const known = directory(name) ?? (foldName(name) === "me" ? actor : undefined);
  const member = members.find((it) => it.name === known);
  return (member ? [member.name, ...member.aliases] : [name]).map(foldName);
}

export function between(field: "due" | "created" | "closed", zone: string, from?: Instant, to?: Instant): Condition {
  const days = { first: from && localDate(from, zone), last: to && localDate(after(to, -1), zone) };
  return { field, from, to, days };
}

function time(field: "due" | "created" | "closed"): Field {
  return (
    { value, operator, place },
    {
      now,
      team: {
        settings: { zone },
      },
    },
  ) => {
    const period = periodOf(value, { now, zone }, field === "due" ? "forward" : "back");
    if (!period) throw refusal(place, `"${value}" is no time such as friday, 2027-01-08, 7d or "last week".`);
    const [start, end] = period.moment ? [period.moment, after(period.moment, 1)] : [period.from, period.to];
    const bounds = {
      ":": [period.from, period.to],
      "<": [undefined, start],
      "<=": [undefined, end],
      ">": [end],
      ">=": [start],
    };
    return between(field, zone, ...bounds[operator]);
  };
}

export async function servingGoal(context: Context, id: number): Promise<Condition> {
  return { field: "id", ids: (await asSystem(context).store.goals.serving([id]))[0]?.ids ?? [] };
}

const FLAGS = ["blocked", "blocking", "overdue", "live", "hidden", "needs_info", "private"] as const;

const fields: Record<string, Field> = {
  status(term) {
    const status = choice(term, [...statuses, "open", "closed", "any"]);
    const groups: Record<string, Condition> = { open: OPEN, closed: { not: OPEN }, any: { all: [] } };
    return groups[status] ?? { field: "status", among: [status] };
  },
  urgency(term) {
    const place = urgencies.indexOf(choice(term, urgencies));
    const ranges = { ":": [place, place + 1], "<": [0, place], "<=": [0, place + 1], ">": [place + 1], ">=": [place] };
    return { field: "urgency", among: urgencies.slice(...ranges[term.operator]) };
  },
  type: (term) => ({ field: "type", among: [choice(term, taskTypes)] }),
  kind: (term) => ({ field: "kind", among: [choice(term, taskKinds)] }),
  label: orNone("labelled", ({ value }) => ({ field: "label", name: value.toLowerCase() })),
  assignee: orNone("assigned", ({ value }, { actor, team }) => ({
    field: "assignee",
    names: namesOf(value, actor, team),
  })),
  author: ({ value }, { actor, team }) => ({ field: "author", names: namesOf(value, actor, team) }),
  source({ value }) {
    const name = value.toLowerCase();
    const names = Object.hasOwn(KINDS_OF_SOURCE, name) ? [name, KINDS_OF_SOURCE[name] as string] : [name];
    return { any: names.map((it) => ({ field: "source", name: it })) };
  },
  async goal({ value, place }, scope) {
    const [goals, named] = [
      await scope.store.goals.list(undefined, 0, GOALS_READ),
      goalId.safeParse(value.toUpperCase()).data,
    ];
    const fitting = goals.filter(({ id, title }) =>
      named ? id === named : title.toLowerCase().includes(value.toLowerCase()),
    );
    if (!fitting.length) throw refusal(place, `there is no goal "${value}". "muster goal list" shows them.`);
    return { any: await Promise.all(fitting.map(({ id }) => servingGoal(scope, id))) };
  },
  parent: orNone("subtask", ({ value, place }) => {
    const id = taskId.safeParse(value.toUpperCase()).data;
    if (!id) throw refusal(place, `"${value}" is no task's id, such as MU-7.`);
    return { field: "parent", ids: [id] };
  }),
  due: orNone("dated", time("due")),
  created: time("created"),
  closed: time("closed"),
  is(term, { now, team: { settings } }) {
    const flag = choice(term, FLAGS);
    if (flag !== "overdue") return { flag };
    // A whole day is due until it ends.
    const last = localDate(after(localDate(now, settings.zone), -1), "UTC");
    return { all: [OPEN, { field: "due", to: now, days: { last } }] };
  },
};

const COMPARABLE = ["urgency", "due", "created", "closed"];

function ofWord(text: string): Condition {
  const id = /^mu-\d+$/i.test(text) && taskId.safeParse(text.toUpperCase()).data;
  return id ? { field: "id", ids: [id] } : { field: "text", text, query: queryFor(wordsSought(text)) || undefined };
}

async function resolve(filter: Filter, scope: Scope): Promise<Condition> {
  const each = (parts: Filter[]): Promise<Condition[]> => Promise.all(parts.map((part) => resolve(part, scope)));
  if ("all" in filter) return { all: await each(filter.all) };
  if ("any" in filter) return { any: await each(filter.any) };
  if ("not" in filter) return { not: await resolve(filter.not, scope) };
  const { field, operator, value, place } = filter;
  if (field === undefined) return ofWord(value);
  if (!Object.hasOwn(fields, field))
    throw refusal(
      place,
      `there is no field "${field}". There are ${Object.keys(fields).join(", ")}. Quote a word that has a colon.`,
    );
  if (operator !== ":" && (!COMPARABLE.includes(field) || value.toLowerCase() === "none"))
    throw refusal(place, `${field}${operator}${value} compares what has no order. Write ${field}:${value}.`);
  return (fields[field] as Field)(filter, scope);
}

function namesState(filter: Filter): boolean {
  if ("not" in filter) return namesState(filter.not);
  if ("value" in filter) return filter.field === "status" || filter.field === "closed";
  return ("all" in filter ? filter.all : filter.any).some(namesState);
}

/** Only open tasks match, unless `status` or `closed` is named here, or `namesStatus` says that it is elsewhere. */
export async function readFilter(context: Context, text: string, namesStatus = false): Promise<Condition> {
  const filter = parseFilter(text);
  const condition = await resolve(filter, { ...context, team: await loadTeam(context) });
  return namesStatus || namesState(filter) ? condition : { all: [OPEN, condition] };
}
