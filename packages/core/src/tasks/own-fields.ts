import type { Overrides } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables/tasks";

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
