import { type Directory, directoryOf } from "@muster/agents/directory";
import type { Member, TeamSettings } from "@muster/schema";
import type { Context } from "../store/context.ts";

export interface Team {
  settings: TeamSettings;
  /** The first member first. */
  members: Member[];
  directory: Directory;
}

export async function loadTeam({ sql }: Pick<Context, "sql">): Promise<Team> {
  const [{ settings, members }] = await sql<[Omit<Team, "directory">]>`
    select settings, (
      select json_agg(member) from (
        select name, kind, aliases, manager, zone, hours, skills, tools, mcp_servers from members order by position
      ) member) as members
    from team`;
  return { settings, members, directory: directoryOf(members) };
}

export async function loadSettings({ sql }: Pick<Context, "sql">): Promise<TeamSettings> {
  const [{ settings }] = await sql<[Pick<Team, "settings">]>`select settings from team`;
  return settings;
}
