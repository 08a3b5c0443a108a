import { z } from "zod";
import { secret } from "../secret.ts";
import { type SourceTypeName, sourceTypes } from "../source-types.ts";
import { memberName } from "../team.ts";
import { type Contract, pageOf } from "./contract.ts";

const type = z.enum(Object.keys(sourceTypes) as SourceTypeName[]);
const name = z.string().regex(/^[a-z\d][\w-]{0,59}$/i, "is not a name of letters, digits and hyphens");

const source = z.object({
  name: z.string(),
  type,
  url: z.string().nullable().describe("Where a webhook is to be sent"),
  settings: z.record(z.string(), z.string()).describe("Shown to admins and to its member"),
  member: z.string().describe("Whose its mail, direct messages and calendar are"),
  shared: z.boolean(),
  every_seconds: z.int().nullable(),
  status: z.enum(["new", "ok", "waiting", "failing"]).describe("`waiting` is for a rate limit"),
  last_success_at: z.string().nullable(),
  last_error: z.string().nullable(),
  last_error_at: z.string().nullable(),
  refused: z.int().describe("Webhook requests whose signature or token was wrong"),
  next_poll_at: z.string().nullable(),
});
export type Source = z.infer<typeof source>;

export const sourceOperations = {
  source_add: {
    summary: "Add an incoming webhook or a poller",
    route: "POST /sources",
    scope: "admin",
    status: 201,
    input: z.strictObject({
      type,
      name: name.optional().describe("The type, by default"),
      secret: z
        .string()
        .trim()
        .refine((text) => /^\P{Cc}{1,4000}$/u.test(text), "must be one line of up to 4,000 characters")
        .optional()
        .describe("The token, password, calendar address or signing secret. It is never shown again"),
      settings: z.record(z.string(), z.string().trim().max(2000)).default({}).describe("Those that its type has"),
      member: memberName.optional().describe("Whose it is; the caller's by default"),
      shared: z.boolean().default(false).describe("Show its mail and direct messages to the whole team"),
      every_seconds: z.int().min(5).max(86_400).optional(),
      replace: z.boolean().default(false).describe("Take the place of the source of this name, as for a new token"),
    }),
    output: source.extend({
      secret: secret(z.string().nullable().describe("Only one that Muster made, and only this once")),
      setup: z.string().describe("What to do at the other end"),
    }),
  },
  source_list: {
    summary: "List sources, with the last success and error of each",
    route: "GET /sources",
    scope: "read",
    input: z.strictObject({}),
    output: pageOf(source),
  },
  source_remove: {
    summary: "Remove a source and its credential. Its signals and tasks stay",
    route: "DELETE /sources/:name",
    scope: "admin",
    input: z.strictObject({ name }),
    output: z.null(),
  },
} satisfies Record<string, Contract>;
