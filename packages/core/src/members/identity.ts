import { likelyNames } from "@muster/agents/likely-names";
import { visible } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { byRank } from "../tasks/find.ts";
import { loadTeam } from "../team.ts";

const TASKS_READ = 200;

/** A store begins with its founder's login name, which no source knows. Until they say who they are, their plan lacks their work. */
export async function identityWarnings(context: Context): Promise<string[]> {
  const { sql, actor } = context;
  const { members, directory } = await loadTeam(context);
  const [founder] = members;
  if (founder?.name !== actor || founder.aliases.length) return [];
  const best = await sql<{ assignee: string }[]>`
    select assignee from (
      select assignee from tasks where closed_at is null and ${visible(context, "tasks")}
      order by ${byRank(sql)} limit ${TASKS_READ}) best
    where assignee = ${actor} or assignee not in (
      select member from tokens union all select name from members where kind = 'agent')`;
  const names = likelyNames(
    founder.name,
    best.map(({ assignee }) => assignee),
  );
  if (!names[0]) return [];
  const command = directory(names[0]) ? "merge NAME --into me" : "add me --alias NAME";
  return [
    `Muster knows you only as ${actor}, and the most work is assigned to ${names.join(", ")}. To plan your own, take each name that is yours: muster member ${command}`,
  ];
}
