import { type Directory, directoryOf } from "@muster/agents/directory";
import type { Member, TeamSettings } from "@muster/schema";
import type { Context } from "./runtime/context.ts";

export interface Team {
  settings: TeamSettings;
  /** The first member first. */
  members: Member[];
  directory: Directory;
}

export async function loadTeam({ store }: Pick<Context, "store">): Promise<Team> {
  const { settings, members } = await store.team.withMembers();
  return { settings, members, directory: directoryOf(members) };
}

export function loadSettings({ store }: Pick<Context, "store">): Promise<TeamSettings> {
  return store.team.settings();
}

export function readAssignee({ actor }: { actor: string }, { directory }: Team, name: string): string {
  return directory(name) ?? (name === "me" ? actor : name);
}
