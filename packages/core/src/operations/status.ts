import type { Output } from "@muster/schema/operations/index";
import type { journalOperations } from "@muster/schema/operations/journal";
import { readEvents } from "../journal/journal.ts";
import { visible } from "../legacy-sql.ts";
import { onePage, pageFrom, readNumberCursor } from "../paging.ts";
import type { Handlers } from "../runtime/call.ts";
import { listWarnings } from "../warnings.ts";

export const journalHandlers: Handlers<typeof journalOperations> = {
  async event_list(call, { cursor, limit, task, latest }) {
    const after = readNumberCursor(cursor, 0);
    const { events } = await readEvents(call, { after, limit: latest ? limit : limit + 1, task, latest });
    return pageFrom(events, limit, (event) => event.position);
  },

  async overview(call) {
    const [overview] = await call.sql<[Output<"overview">]>`
      select count(*) as open_tasks, round(avg((audit ->> 'score')::float8)) as mean_audit_score, (
        select json_build_object(
          'unfinished', count(*) filter (where status in ('queued', 'running')),
          'failed', count(*) filter (where status = 'failed'),
          'median_ms', percentile_disc(0.5) within group (order by extract(epoch from finished_at - created_at) * 1000))
        from (select * from runs where mode <> 'research' order by id desc limit 1000) recent) as runs
      from tasks left join audits on task_id = id
      where closed_at is null and ${visible(call, "tasks")}`;
    return overview;
  },

  warning_list: async (call) => onePage(await listWarnings(call)),
};
