import { directoryOf, requireMember } from "@muster/agents/directory";
import { enrol, namesOf } from "@muster/agents/ingest/roster";
import { type Member, type MemberProfile, MusterError } from "@muster/schema";
import { partition, union } from "es-toolkit";
import { record } from "../journal/journal.ts";
import type { Context } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { updateTasks } from "../tasks/update.ts";
import { loadTeam } from "../team.ts";

/** Adds or changes members, and hands them the tasks that were assigned to one of their aliases. */
export async function enrolMembers(context: Context, profiles: MemberProfile[]): Promise<Member[]> {
  const { store } = asSystem(context);
  if (!profiles.length) return [];
  await store.locks.members();
  const { members } = await loadTeam(context);
  const changed = enrol(members, profiles);
  if (!changed.length) return [];
  // A fusion under way read the old members, so its tasks must exist before we look for ours.
  await store.locks.fusion();
  await store.team.saveMembers(changed);
  const isNew = (name: string): boolean => !members.some((member) => member.name === name);
  await record(
    context,
    changed.map(({ name }) => ({ type: isNew(name) ? "member.added" : "member.updated", data: { name } })),
  );

  const directory = directoryOf([...members, ...changed]);
  const aliases = (await store.team.assignees()).filter((name) => (directory(name) ?? name) !== name);
  await updateTasks(context, await store.team.tasksAssignedTo(aliases));
  return changed;
}

/** The member with exactly this name or alias, who is added as an agent if there is none. */
export async function memberOrNewAgent(context: Context, name: string): Promise<Pick<Member, "name" | "kind">> {
  const known = await context.store.team.findByAlias(name);
  if (known) return known;
  const [added] = await enrolMembers(context, [{ name, kind: "agent" }]);
  return added ?? ((await context.store.team.findByAlias(name)) as Member);
}

const NOT_AN_ADMIN = "The members that exist were left as they are. Only an admin can change them.";

/** Enrols the people whom files list. Anyone's file may add one, but only an admin's may change an alias or a manager. */
export async function enrolFromFiles(
  context: Context,
  listed: { profile: MemberProfile; added_by: string | null }[],
): Promise<{ members: Member[]; warnings: string[] }> {
  if (!listed.length) return { members: [], warnings: [] };
  const { members } = await loadTeam(context);
  const taken = new Set(members.flatMap(namesOf));
  const admins: (string | null)[] = await context.store.tokens.admins();
  const [allowed = [], refused = []] = partition(
    listed,
    ({ profile, added_by }) => admins.includes(added_by) || !namesOf(profile).some((name) => taken.has(name)),
  ).map((group) => group.map(({ profile }) => profile));
  return {
    members: await enrolMembers(context, allowed),
    warnings: enrol(members, refused).length ? [NOT_AN_ADMIN] : [],
  };
}

/** One person who is on the list twice, as when a file's roster names the store's founder. */
export async function mergeMembers(call: Context, given: { name: string; into: string }): Promise<Member> {
  const { store } = asSystem(call);
  await store.locks.members();
  const team = await loadTeam(call);
  const [gone, kept] = [requireMember(team, given.name), requireMember(team, given.into)];
  if (gone === kept) throw new MusterError("conflict", `"${given.name}" is already a name of ${kept.name}.`);
  if (gone.kind !== "person" || kept.kind !== "person") throw new MusterError("conflict", "Only people are merged.");
  // Their history, and perhaps private mail, must not pass to another.
  if (await store.team.hasUsedMuster(gone.name)) {
    throw new MusterError(
      "conflict",
      `${gone.name} has used Muster, or has a token or a source, so stays a member of their own.`,
    );
  }
  await store.team.replaceMember(gone.name, kept.name);
  if (team.settings.triage_owner === gone.name)
    await store.team.saveSettings({ ...team.settings, triage_owner: kept.name });
  const [merged] = await enrolMembers(call, [
    {
      name: kept.name,
      aliases: [gone.name, ...gone.aliases],
      manager: [kept.manager, gone.manager].find((name) => name && name !== kept.name && name !== gone.name),
      zone: kept.zone ?? gone.zone,
      hours: kept.hours ?? gone.hours,
      skills: union(kept.skills, gone.skills),
    },
  ]);

  await record(call, [{ type: "member.merged", data: { name: gone.name, into: kept.name } }]);
  return merged as Member;
}
