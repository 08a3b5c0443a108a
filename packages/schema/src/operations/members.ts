import { z } from "zod";
import { secret } from "../secret.ts";
import { factorNames, member, memberName, scopes, teamSettings } from "../team.ts";
import { type Contract, pageOf, paging } from "./contract.ts";

const token = z.object({
  id: z.int(),
  name: z.string(),
  member: z.string(),
  scope: z.enum(scopes),
  created_at: z.string(),
  revoked_at: z.string().nullable(),
});

export const memberOperations = {
  member_add: {
    summary: "Add a member, or change one. Aliases add to those it has",
    route: "POST /members",
    scope: "admin",
    status: 201,
    input: member
      .partial()
      .extend({ name: memberName.describe('A name, or "me"') })
      .strict(),
    output: member.extend({
      sign_in_url: secret(z.string()).nullable().describe("For a new person whom a person added; it works once"),
    }),
  },
  member_merge: {
    summary: "Give the names, tasks and meetings of a person who has never used Muster to another, for good",
    route: "POST /members/merge",
    scope: "admin",
    input: z.strictObject({ name: memberName, into: memberName.describe('A name, or "me"') }),
    output: member,
  },
  member_list: {
    summary: "List people and agents with their load",
    route: "GET /members",
    scope: "read",
    input: z.strictObject({
      ...paging,
      limit: paging.limit.unwrap().optional().describe("All, by default"),
      q: z.string().max(200).optional().describe("Part of a name, skill, tool or MCP server"),
    }),
    output: pageOf(
      member.extend({ load: z.object({ open: z.int(), urgent: z.int(), held: z.int(), failures: z.int() }) }),
    ),
  },
  member_me: {
    summary: "Say who the token belongs to",
    route: "GET /me",
    scope: "read",
    input: z.strictObject({}),
    output: z.object({
      name: z.string(),
      kind: member.shape.kind,
      scope: z.enum(scopes),
      token_id: z.int().nullable().describe("Null when an admin's token stands in for an agent"),
      now: z.string(),
      zone: z.string(),
    }),
  },
  sign_in_create: {
    summary: "Make a one-time link that signs a browser in as the caller",
    route: "POST /sign-ins",
    scope: "read",
    status: 201,
    input: z.strictObject({ member: memberName.optional().describe("An admin may name another person") }),
    output: z.object({ url: secret(z.string()) }),
  },
  token_create: {
    summary: "Make a token, which is shown once. An unknown member becomes an agent",
    route: "POST /tokens",
    scope: "admin",
    status: 201,
    input: z.strictObject({
      name: memberName,
      scope: z.enum(scopes),
      member: memberName.optional().describe("The token's name, by default"),
    }),
    output: token.extend({ token: secret(z.string()) }),
  },
  token_list: {
    summary: "List tokens",
    route: "GET /tokens",
    scope: "admin",
    input: z.strictObject({ links: z.boolean().optional().describe("List the unused sign-in links instead") }),
    output: pageOf(token),
  },
  token_revoke: {
    summary: "Revoke a token or a link, unless it is the last admin token that a person holds",
    route: "DELETE /tokens/:id",
    scope: "admin",
    input: z.strictObject({ id: z.int32() }),
    output: token,
  },
  settings_show: {
    summary: "Show the team's settings",
    route: "GET /settings",
    scope: "read",
    input: z.strictObject({}),
    output: teamSettings,
  },
  weight_defaults: {
    summary: "Show the weight that each factor has unless the team sets another",
    route: "GET /settings/default-weights",
    scope: "read",
    input: z.strictObject({}),
    output: z.record(z.enum(factorNames), z.number()),
  },
  settings_edit: {
    summary: "Change the team's settings, and score all open tasks again",
    route: "PATCH /settings",
    scope: "admin",
    input: teamSettings.partial().strict(),
    output: teamSettings,
  },
} satisfies Record<string, Contract>;
