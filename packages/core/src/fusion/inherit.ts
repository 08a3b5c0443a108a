import { dueInstant, type Overrides, type TaskFields, urgencies } from "@muster/schema";
import type { MergedParts } from "@muster/schema/tables/tasks";
import { isUndefined, omit, omitBy, pick, union, without } from "es-toolkit";
import { type OwnFields, UNHELD } from "../tasks/own-fields.ts";
import { settingsChanged, stillStands, takenBack } from "../tasks/undo-log.ts";

/** A task that its fusion has only just made has no derived fields yet. */
type Party = OwnFields & Partial<TaskFields>;

/** The fields on which a merge must not let go of the more pressing value, each with how pressing a task's is. */
const PRESSURE = {
  urgency: ({ urgency = "low" }: Party): number => urgencies.indexOf(urgency),
  due: ({ due }: Party): number => (due ? -Date.parse(dueInstant(due, "UTC")) : -Infinity),
};
type Pressing = keyof typeof PRESSURE;
const PRESSING = Object.keys(PRESSURE) as Pressing[];

/** Whose setting holds. The lack of one counts too, since the sources then decide. */
function decisive(field: Pressing, survivor: Party, merged: Party, byHand: boolean): Party {
  const [own, other] = [PRESSURE[field](survivor), PRESSURE[field](merged)];
  const isSet = ({ overrides }: Party): boolean => overrides[field] !== undefined;
  if (own === other) return isSet(survivor) ? survivor : merged;
  // Only a member may do away with what a member set.
  return other > own && (byHand || isSet(merged)) ? merged : survivor;
}

function inheritedOverrides(survivor: Party, merged: Party, byHand: boolean): Overrides {
  const passed = omit(merged.overrides, byHand ? ["status", "title", "description"] : ["status", "description"]);
  const pressing = PRESSING.map((field) => [field, decisive(field, survivor, merged, byHand).overrides[field]]);
  const labels = { ...merged.overrides.labels, ...survivor.overrides.labels };
  return omitBy({ ...passed, ...survivor.overrides, ...Object.fromEntries(pressing), labels }, isUndefined);
}

/**
 * What members set on a merged task holds for its survivor, unless they set that there too. The survivor keeps its
 * description, and gets the earlier deadline and the higher urgency.
 */
export function inherit(survivor: Party, merged: Party, { by_hand = false }: Pick<MergedParts, "by_hand"> = {}): Party {
  if (merged.owner !== survivor.owner) return survivor;
  const { holder, claim_token, claimed_at, lease_until } = survivor.holder === null ? merged : survivor;
  return {
    ...survivor,
    ...Object.fromEntries(PRESSING.map((field) => [field, decisive(field, survivor, merged, by_hand)[field]])),
    ...{ holder, claim_token, claimed_at, lease_until },
    overrides: inheritedOverrides(survivor, merged, by_hand),
    skills: union(survivor.skills, merged.skills),
    ousted: without(union(survivor.ousted, merged.ousted), holder ?? ""),
    created_by: survivor.created_by ?? merged.created_by,
    touched_at: survivor.touched_at ?? merged.touched_at,
  };
}

/** Takes from the survivor what it has of the merged task, unless somebody has changed that since. */
export function disinherit(task: OwnFields, parts: MergedParts): OwnFields {
  const { survivor, task: merged } = parts;
  if (!survivor || !merged || merged.owner !== survivor.owner) return task;
  const heir = inherit(survivor, merged, parts);
  // Merges in an older store passed on the words too.
  const overrides = { ...pick(merged.overrides, ["title", "description"]), ...heir.overrides };
  const inherited = settingsChanged(survivor, { ...heir, overrides }).filter((setting) => stillStands(task, setting));
  const hasItsClaim = merged.claim_token !== null && merged.claim_token === task.claim_token;
  return { ...inherited.reduce(takenBack, task), created_by: survivor.created_by, ...(hasItsClaim && UNHELD) };
}
