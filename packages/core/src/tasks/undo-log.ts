import type { UndoEntry } from "@muster/schema/tables/undo";
import { isEqual, mapKeys, omitBy, union } from "es-toolkit";
import type { Call } from "../runtime/call.ts";
import type { OwnFields } from "./own-fields.ts";

/** Keeps what the caller did to a task, for `undo`. */
export async function recordUndo({ store, actor, now }: Call, task: number, entries: UndoEntry[]): Promise<void> {
  if (entries.length) await store.undo.insert(actor, now, task, entries);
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
