import { queryOf } from "@muster/agents/copilot/query";
import { countOf, type QueueReader } from "@muster/agents/copilot/reader";
import type { Overview } from "@muster/agents/research/evidence";
import type { Tools } from "@muster/agents/research/inquiry";
import { summarize } from "@muster/agents/task-view";
import { builtInInterpreter as interpreter } from "@muster/judge/built-in";
import { MusterError } from "@muster/schema";
import { readFilter } from "../filter/resolve.ts";
import type { Context } from "../runtime/context.ts";
import { loadTeam } from "../team.ts";
import { searchAs } from "./search.ts";

const TASKS_COVERED = 25;

async function overviewOf(reader: QueueReader, question: string): Promise<Overview | undefined> {
  const meaning = await interpreter.interpret(question);
  // Any other question, and one with a topic, is better answered from what was said.
  const isOfQueue = meaning.intent === "summary" && meaning.values.every(({ tag }) => tag !== "word");
  const query = isOfQueue && (await queryOf(reader, meaning));
  if (!query) return undefined;
  try {
    const { where, order } = query;
    return { where, count: await countOf(reader, where), tasks: await reader.list(where, order, TASKS_COVERED) };
  } catch (error) {
    if (error instanceof MusterError && error.code === "invalid") return undefined;
    throw error;
  }
}

/** They read what the context's actor may see, and with no actor what is shared. */
export async function toolsFor(context: Context, scout: number | null = null): Promise<Tools & QueueReader> {
  const { queue } = context.store;
  const { members, directory, settings } = await loadTeam(context);
  const reader: QueueReader = {
    members: members.map(({ name }) => name),
    isMember: (name) => directory(name) !== undefined,
    list: async (where, order, limit) =>
      (await queue.list({ condition: await readFilter(context, where), order, limit })).map(summarize),
    tally: async (where, by) => queue.tally({ condition: await readFilter(context, where), by }),
  };
  const overview = (question: string): Promise<Overview | undefined> => overviewOf(reader, question);
  return { ...reader, search: searchAs(context, scout), interpreter, zone: settings.zone, overview };
}
