import type { Audit, Due, Instant, TaskDocument, TeamSettings } from "@muster/schema";
import { once } from "es-toolkit";
import { affirms } from "../language/affirms.ts";
import { outageIn, outagesStatedIn } from "../outage/outage.ts";
import { withoutMiddle } from "../task-text.ts";
import { BLOCKS_OTHERS } from "./cues.ts";
import { type Deadline, deadlinesAt } from "./deadline.ts";
import { type Gravity, gravityOf } from "./harms.ts";

export interface RankContext {
  readonly now: Instant;
  readonly settings: TeamSettings;
}

/** All that the factors and the adjustments judge by. */
export interface Evidence {
  task: TaskDocument;
  audit: Audit;
  /** The title, the labels, and as much of the text as is read. */
  text: string;
  /** The costliest to work out, and not needed for most tasks that have a priority. */
  gravity: () => Gravity;
  deadline: Deadline | null;
  keyCustomer: string | null;
  isOutage: boolean;
  saysItBlocks: boolean;
}

interface Lookups {
  deadlineOf: (due: Due) => Deadline;
  keyCustomerIn: (text: string) => string | null;
}

/** Further down, a long report mentions every kind of harm in passing. */
const CHARACTERS_WEIGHED = 1000;

const lookupsByContext = new WeakMap<RankContext, Lookups>();

export function gatherEvidence(task: TaskDocument, audit: Audit, context: RankContext): Evidence {
  const { deadlineOf, keyCustomerIn } = lookupsFor(context);
  const heading = [task.title, ...task.labels].join("\n");
  const text = `${heading}\n${withoutMiddle(task.text)}`;
  return {
    task,
    audit,
    text,
    gravity: once(() => gravityOf(heading, task.text.slice(0, CHARACTERS_WEIGHED))),
    deadline: task.due === null ? null : deadlineOf(task.due),
    keyCustomer: keyCustomerIn(text),
    isOutage: outageIn(task.title) === "live" || outagesStatedIn(text).length > 0,
    saysItBlocks: affirms(text, BLOCKS_OTHERS),
  };
}

function lookupsFor(context: RankContext): Lookups {
  const lookups = lookupsByContext.get(context) ?? {
    deadlineOf: deadlinesAt(context.now, context.settings.zone),
    keyCustomerIn: nameFinder(context.settings.key_customers),
  };
  lookupsByContext.set(context, lookups);
  return lookups;
}

/** Finds a whole name in any case. A name in a script without spaces needs none around it. */
function nameFinder(names: string[]): (text: string) => string | null {
  if (names.length === 0) return () => null;
  const letter = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}]`;
  const spelled = new Map(names.map((name) => [name.toLowerCase(), name]));
  const pattern = new RegExp(`(?<!${letter})(?:${[...spelled.keys()].map(RegExp.escape).join("|")})(?!${letter})`, "u");
  return (text) => spelled.get(pattern.exec(text.toLowerCase())?.[0] ?? "") ?? null;
}
