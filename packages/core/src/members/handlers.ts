import { directoryOf, foldName, requireMember } from "@muster/agents/directory";
import { namesOf } from "@muster/agents/ingest/roster";
import { factors } from "@muster/agents/rank/factors";
import { type FactorName, type Member, type MemberProfile, MusterError } from "@muster/schema";
import type { memberOperations } from "@muster/schema/operations/members";
import { record } from "../journal/journal.ts";
import { onePage, pageFrom, readNumberCursor } from "../paging.ts";
import { startRun } from "../runs/progress.ts";
import { type Call, type Handlers, requirePerson } from "../runtime/call.ts";
import { loadSettings, loadTeam } from "../team.ts";
import { enrolMembers, memberOrNewAgent, mergeMembers } from "./enrol.ts";
import { createSignInUrl, insertToken, noteGrant, revokeToken } from "./tokens.ts";

function refuseTakenAliases(members: Member[], self: Member | undefined, profile: MemberProfile): void {
  for (const alias of namesOf(profile)) {
    const holder = members.find((member) => member !== self && namesOf(member).includes(alias));
    if (holder)
      throw new MusterError(
        "conflict",
        `"${alias}" is already a name of ${holder.name}. If they are one person, use "muster member merge".`,
      );
  }
}

/** Whoever holds a person's token or link decides approvals and reads their private mail, so an agent gets none. */
async function grantAccessAs(call: Call, { name, kind }: Pick<Member, "name" | "kind">, what: string): Promise<void> {
  if (kind !== "person" || name === call.actor) return;
  requirePerson(call, `make a person's ${what}`);
  await noteGrant(call, name, what);
}

function meOr({ actor }: Call, name: string): string {
  return name === "me" ? actor : name;
}

export const memberHandlers: Handlers<typeof memberOperations> = {
  async member_add(call, given) {
    const profile = { ...given, name: meOr(call, given.name) };
    await call.store.locks.members();
    const team = await loadTeam(call);
    const known = team.members.find((member) => namesOf(member).includes(foldName(profile.name)));
    refuseTakenAliases(team.members, known, profile);
    if (known && profile.kind && profile.kind !== known.kind) {
      throw new MusterError("conflict", `${known.name} is already a member, and cannot become another kind.`);
    }
    if (profile.manager) requireMember(team, profile.manager);
    const members = [...(await enrolMembers(call, [profile])), ...team.members];
    const member = requireMember({ members, directory: directoryOf(members) }, profile.name);
    // An agent with a person's link could decide its own approvals.
    const isInvited = !known && member.kind === "person" && call.caller.kind === "person";
    return { ...member, sign_in_url: isInvited ? await createSignInUrl(call, member.name, "write") : null };
  },

  member_merge: (call, { name, into }) => mergeMembers(call, { name, into: meOr(call, into) }),

  async member_list(call, { q = "", limit = Number.POSITIVE_INFINITY, cursor }) {
    const { members } = await loadTeam(call);
    const loadOf = new Map((await call.store.team.loads()).map(({ name, ...load }) => [name, load]));
    const matches = (member: Member): boolean =>
      [member.name, member.aliases, member.skills, member.tools, member.mcp_servers]
        .flat()
        .some((word) => word.toLowerCase().includes(q.toLowerCase()));
    const idle = { open: 0, urgent: 0, held: 0, failures: 0 };
    const start = readNumberCursor(cursor, 0);
    const found = members.filter(matches).map((member) => ({ ...member, load: loadOf.get(member.name) ?? idle }));
    return pageFrom(found.slice(start), limit, () => start + limit);
  },

  async member_me(call) {
    const team = await loadTeam(call);
    const { name, kind, scope, tokens } = call.caller;
    const zone = requireMember(team, call.actor).zone ?? team.settings.zone;
    return { name, kind, scope, token_id: tokens?.at(-1) ?? null, now: call.now, zone };
  },

  async sign_in_create(call, { member = call.actor }) {
    const { name, kind } = requireMember(await loadTeam(call), member);
    if (kind !== "person") throw new MusterError("forbidden", `${name} is an agent. Only people sign in.`);
    if (name === call.actor) return { url: await createSignInUrl(call, name, call.caller.scope) };
    if (call.caller.scope !== "admin")
      throw new MusterError("forbidden", "Only an admin makes a link for someone else.");
    await grantAccessAs(call, { name, kind }, "sign-in link");
    await record(call, [{ type: "member.invited", data: { name } }]);
    return { url: await createSignInUrl(call, name, "write") };
  },

  async token_create(call, { name, scope, member = name }) {
    const holder = await memberOrNewAgent(call, member);
    await grantAccessAs(call, holder, "token");
    const token = await insertToken(call, { name, scope, member: holder.name });
    await record(call, [{ type: "token.created", data: { id: token.id, member: holder.name, scope } }]);
    return token;
  },

  token_list: async ({ store: { tokens }, now }, { links }) =>
    onePage(await (links ? tokens.listUnusedLinks(now) : tokens.list())),

  token_revoke: (call, { id }) => revokeToken(call, id),

  settings_show: loadSettings,

  weight_defaults: async () =>
    Object.fromEntries(factors.map(({ name, weight }) => [name, weight])) as Record<FactorName, number>,

  async settings_edit(call, edit) {
    await call.store.locks.members();
    const team = await loadTeam(call);
    const settings = { ...team.settings, ...edit };
    if (edit.triage_owner) settings.triage_owner = requireMember(team, edit.triage_owner).name;
    await call.store.team.saveSettings(settings);
    await record(call, [{ type: "settings.updated", data: edit }]);
    await startRun(call, { full: true });
    return settings;
  },
};
