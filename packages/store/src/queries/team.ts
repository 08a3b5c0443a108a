import type { Member } from "@muster/schema";
import { members, team } from "@muster/schema/tables";

import { omit } from "es-toolkit";
import { columnsOf, db, one, row, sql, value } from "../builder.ts";

const roster = db
  .select(omit(columnsOf(members), ["position"]))
  .from(members)
  .orderBy(members.position);

export const member = {
  find: row(() => db.select().from(team)),
  settings: value(() => db.select({ settings: team.settings }).from(team)),
  /** The first member first. */
  withMembers: one(() =>
    db
      .select({ settings: team.settings, members: sql<Member[]>`(select json_agg(member) from ${roster} member)` })
      .from(team),
  ),
};

export const system = {};
