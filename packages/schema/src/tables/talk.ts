// Where a message stands. Queries must spell these as the indexes do, and they agree with `conversationsIn`.
import { sql } from "drizzle-orm";

export const isTalk = sql`kind in ('message', 'email', 'note') and fields ->> 'capture' is null`;
export const isUnthreaded = sql`kind = 'message' and fields ->> 'capture' is null and coalesce(fields ->> 'thread', source_id) = source_id`;
export const threadOfTalk = sql`md5(source || ' ' || coalesce(fields ->> 'thread', source_id))`;
export const channelOfTalk = sql`md5(source || ' ' || coalesce(case source when 'slack' then substring(source_id from '^.*/') end, ''))`;
