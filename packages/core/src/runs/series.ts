import { HOUR, toInstant } from "@muster/schema";
import type { Output, Parsed } from "@muster/schema/operations/index";
import type { Fragment } from "../legacy-sql.ts";
import { onePage } from "../paging.ts";
import type { Context } from "../runtime/context.ts";

const BUCKETS = 60;
/** Bounds the cost of a read, whatever the size of the store. */
const RUNS_READ = 20_000;

export async function runSeries({ sql, now }: Context, { hours }: Parsed<"run_series">): Promise<Output<"run_series">> {
  const width = (hours * HOUR) / BUCKETS;
  const since = toInstant((Math.floor(Date.parse(now) / width) + 1 - BUCKETS) * width);
  const step = sql`make_interval(secs => ${width / 1000}::float8)`;
  const binOf = (column: string): Fragment => sql`date_bin(${step}, ${sql(column)}, ${since}::timestamptz)`;
  const rows = await sql<Output<"run_series">["items"]>`
    with recent as (
      select * from (select id, status, created_at, finished_at from runs order by id desc limit ${RUNS_READ}) latest
      where finished_at is null or finished_at >= ${since}),
    steps as (
      select moment, sum(change) over (order by moment, change desc) as depth, change from (
        select greatest(created_at, ${since}::timestamptz) as moment, 1 as change from recent
        union all select finished_at, -1 from recent where finished_at is not null) changes),
    waiting as (select ${binOf("moment")} as at, max(depth) as peak, sum(change) as net from steps group by 1),
    finished as (
      select ${binOf("finished_at")} as at,
        sum((select sum((counts ->> 'signals')::int) from tallies where run_id = recent.id)) as signals,
        percentile_disc(0.95) within group (order by extract(epoch from finished_at - created_at) * 1000) as p95_ms
      from recent where status = 'completed' group by 1)
    select at, coalesce(signals, 0)::int as signals, round(p95_ms)::float8 as p95_ms,
      greatest(peak, sum(net) over (order by at rows between unbounded preceding and 1 preceding), 0)::int as depth
    from generate_series(${since}::timestamptz, ${now}::timestamptz, ${step}) at
      left join waiting using (at) left join finished using (at)
    order by at`;
  return onePage(rows);
}
