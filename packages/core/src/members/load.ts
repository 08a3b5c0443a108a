import { likelyNames } from "@muster/agents/directory";
import { warnOfOverload } from "@muster/agents/rank/rank";
import type { Context } from "../runtime/context.ts";
import { loadTeam } from "../team.ts";

const TASKS_READ = 200;

/** For the members to whom an urgent one of these tasks is assigned. */
export async function overloadWarnings({ store }: Context, taskIds: number[]): Promise<string[]> {
  const loads = await store.team.loadsOfUrgentAssignees(taskIds);
  return warnOfOverload(loads);
}

/** A store begins with its founder's login name, which no source knows. Until they say who they are, their plan lacks their work. */
export async function identityWarnings(context: Context): Promise<string[]> {
  const { store, actor } = context;
  const { members, directory } = await loadTeam(context);
  const [founder] = members;
  if (founder?.name !== actor || founder.aliases.length) return [];
  const names = likelyNames(founder.name, await store.team.possibleAliases(TASKS_READ));
  if (!names[0]) return [];
  const command = directory(names[0]) ? "merge NAME --into me" : "add me --alias NAME";
  return [
    `Muster knows you only as ${actor}, and the most work is assigned to ${names.join(", ")}. To plan your own, take each name that is yours: muster member ${command}`,
  ];
}
