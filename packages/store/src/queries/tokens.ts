import type { Scope } from "@muster/schema";
import { events, idempotencyKeys, members, tokens } from "@muster/schema/tables";
import { and, desc, eq, gt, isNotNull, isNull, lt, or, type SQL, sql } from "drizzle-orm";
import { anyOf, columnsOf, db, insertInto, selectFrom } from "../builder.ts";
import type { Int, Text, Texts, Time } from "../params.ts";
import { column, command, one, row, rows, viewer } from "../statement.ts";

const INFO = ["id", "name", "member", "scope", "created_at", "revoked_at"] as const;
const isUnrevoked = isNull(tokens.revoked_at);
const isAdmins = and(eq(tokens.scope, "admin"), isUnrevoked);

const listed = (condition: SQL | undefined) =>
  selectFrom(tokens, ...INFO)
    .where(condition)
    .orderBy(tokens.id);

export const member = {
  insert: insertInto(tokens, { returning: [...INFO] }),
  list: rows(() => listed(eq(tokens.use, "bearer"))),
  listUnusedLinks: rows((now: Time) => listed(and(eq(tokens.use, "sign_in"), isUnrevoked, gt(tokens.expires_at, now)))),
  admins: column(() => selectFrom(tokens, "member").where(isAdmins)),
  /** The tokens that can let anyone else in. A session runs out, and an agent can make no person's token. */
  waysIn: rows(() =>
    db
      .select(columnsOf(tokens, "id", "member"))
      .from(tokens)
      .innerJoin(members, eq(members.name, tokens.member))
      .where(and(isAdmins, isNull(tokens.expires_at), eq(members.kind, "person"))),
  ),
  /** With the links and sessions that were made with it. */
  revoke: rows((id: Int, now: Time) =>
    db
      .update(tokens)
      .set({ revoked_at: sql`coalesce(revoked_at, ${now})` })
      .where(or(eq(tokens.id, id), sql`${id} = any(made_with)`))
      .returning(columnsOf(tokens, ...INFO)),
  ),
  grantsSince: rows((since: Time) =>
    db
      .select({ ...columnsOf(events, "actor", "at"), what: sql<string>`data ->> 'what'` })
      .from(events)
      .where(and(eq(events.type, "access.granted"), eq(events.owner, viewer), gt(events.at, since)))
      .orderBy(desc(events.id))
      .limit(3),
  ),
};

const { member: keyOwner, key: keyName } = idempotencyKeys;

export const system = {
  findCallers: rows((hashes: Texts, now: Time) =>
    db
      .select({
        ...columnsOf(tokens, "hash", "scope"),
        ...columnsOf(members, "name", "kind"),
        tokens: sql<number[]>`made_with || id`,
      })
      .from(tokens)
      .innerJoin(members, eq(members.name, tokens.member))
      .where(
        and(
          anyOf(tokens.hash, hashes),
          eq(tokens.use, "bearer"),
          isUnrevoked,
          or(isNull(tokens.expires_at), gt(tokens.expires_at, now)),
        ),
      ),
  ),
  // A link that was being made while its token was revoked has no mark of its own.
  // An invited person's session is theirs, and outlives the token of the admin who invited them.
  takeLinkIfValid: row(
    (hash: Text, now: Time) => sql<{ member: string; scope: Scope; made_with: number[] }>`
    delete from tokens link where hash = ${hash} and use = 'sign_in' and expires_at > ${now}
      and not exists (select from tokens where id = any(link.made_with || link.id) and revoked_at is not null)
    returning member, scope, array(select id from tokens where id = any(link.made_with) and member = link.member) as made_with`,
  ),
  endSession: command((hash: Text) =>
    db.delete(tokens).where(and(eq(tokens.hash, hash), isNotNull(tokens.expires_at))),
  ),

  /** Gives the key's first request, once that has ended. */
  takeKey: one((key: Text, fingerprint: Text, at: Time) =>
    db
      .insert(idempotencyKeys)
      .values({ member: sql`${viewer}`, key, fingerprint, at })
      .onConflictDoUpdate({ target: [keyOwner, keyName], set: { at: sql`${idempotencyKeys.at}` } })
      .returning(columnsOf(idempotencyKeys, "fingerprint", "answer")),
  ),
  saveAnswer: command((key: Text, answer: Text) =>
    db
      .update(idempotencyKeys)
      .set({ answer })
      .where(and(eq(keyOwner, viewer), eq(keyName, key))),
  ),
  deleteKeysBefore: command((time: Time) => db.delete(idempotencyKeys).where(lt(idempotencyKeys.at, time))),
};
