import type { Overrides } from "@muster/schema";
import type { TaskRow, UndoEntry } from "@muster/schema/tables";
import { isEqual, mapKeys, omitBy, union } from "es-toolkit";

export const UNHELD = { holder: null, claim_token: null, claimed_at: null, lease_until: null } as const;

/** The part of a task that is not derived. */
export type OwnFields = Pick<
  TaskRow,
  | ("owner" | "overrides" | "touched_at" | "start_at" | "created_by" | "parent" | "skills")
  | (keyof typeof UNHELD | "ousted" | "failures")
>;

export const NOTHING_SET: OwnFields = {
  ...{ owner: null, overrides: {}, touched_at: null, start_at: null, created_by: null, parent: null, skills: [] },
  ...{ ...UNHELD, ousted: [], failures: 0 },
};

export const OWN_FIELDS = Object.keys(NOTHING_SET) as (keyof OwnFields)[];

export function overriding(task: OwnFields, overrides: Overrides): Pick<OwnFields, "overrides"> {
  return { overrides: { ...task.overrides, ...overrides } };
}

export type Setting = Extract<UndoEntry, { did: "set" }>;

const LABEL = "label ";

/** All that members can set on a task, flat, so that each label and field is taken back on its own. */
function settingsOf({ overrides: { labels = {}, ...fields }, start_at, skills }: OwnFields): Record<string, unknown> {
  return { ...fields, ...mapKeys(labels, (_, label) => LABEL + label), start_at, skills };
}

export function settingsChanged(before: OwnFields, after: OwnFields): Setting[] {
  const [from, to] = [settingsOf(before), settingsOf(after)];
  return union(Object.keys(from), Object.keys(to))
    .filter((field) => !isEqual(from[field], to[field]))
    .map((field) => ({ did: "set", field, from: from[field], to: to[field] }));
}

export function stillStands(task: OwnFields, { field, to }: Setting): boolean {
  return isEqual(settingsOf(task)[field], to);
}

function withValue<Values extends object>(values: Values, key: string, value: unknown): Values {
  return omitBy({ ...values, [key]: value }, (kept) => kept === undefined) as Values;
}

export function takenBack(task: OwnFields, { field, from }: Setting): OwnFields {
  if (field === "start_at" || field === "skills") return { ...task, [field]: from };
  if (!field.startsWith(LABEL)) return { ...task, overrides: withValue(task.overrides, field, from) };
  const labels = withValue(task.overrides.labels ?? {}, field.slice(LABEL.length), from);
  return { ...task, overrides: { ...task.overrides, labels } };
}
