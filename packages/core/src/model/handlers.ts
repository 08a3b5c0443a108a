import { type Instant, readInstant, taskKey } from "@muster/schema";
import type { Parsed } from "@muster/schema/operations/index";
import type { modelOperations } from "@muster/schema/operations/research";
import { pageFrom, readNumberCursor } from "../paging.ts";
import type { Call, Handlers } from "../runtime/call.ts";
import { loadSettings } from "../team.ts";
import { modelStatus } from "./status.ts";

type Given = string | undefined;
type Filters = [limit: number, before: number, run: Given, agent: Given, since: Given, until: Given];

async function filtersOf(call: Call, input: Parsed<"model_call_list">): Promise<Filters> {
  const { zone } = await loadSettings(call);
  const time = (field: "since" | "until"): Instant | undefined =>
    input[field] ? readInstant(input[field], zone, field) : undefined;
  const before = readNumberCursor(input.cursor, Number.MAX_SAFE_INTEGER);
  const [run, agent] = [input.run?.toUpperCase() || undefined, input.agent?.toLowerCase() || undefined];
  return [input.limit + 1, before, run, agent, time("since"), time("until")];
}

export const modelHandlers: Handlers<typeof modelOperations> = {
  model_status: modelStatus,

  async model_call_list(call, input) {
    return pageFrom(await call.store.models.calls(...(await filtersOf(call, input))), input.limit, ({ id }) => id);
  },

  async decision_list(call, { task, ...input }) {
    const rows = await call.store.models.decisions(task, ...(await filtersOf(call, input)));
    const items = rows.map(({ task_ids, ...row }) => ({ ...row, tasks: task_ids.map(taskKey) }));
    return pageFrom(items, input.limit, ({ id }) => id);
  },
};
