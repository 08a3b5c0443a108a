import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { PgDialect } from "drizzle-orm/pg-core";
import { zipObject } from "es-toolkit";
import type postgres from "postgres";
import type { Param } from "./params.ts";

/** The member to whom the store is bound, or null for the whole team. */
export const viewer = sql.raw("$viewer") as SQL<string | null>;

export interface Session {
  connection: postgres.Sql | postgres.TransactionSql;
  viewer: string | null;
}

/** A named query. It is built once, with its constants in its text, so Postgres can prepare it and plan by them. */
export interface Statement<Args extends unknown[] = never, Result = unknown> {
  /** `restrict` rewrites the SQL of whatever returns rows. */
  compile(restrict: (text: string) => string): Compiled<Args, Result>;
}

export interface Compiled<Args extends unknown[] = never, Result = unknown> {
  texts: string[];
  run(session: Session, args: Args): Promise<Result>;
}

type Params = Param<unknown>[];
type ArgsOf<Given extends Params> = { [Place in keyof Given]: Given[Place]["_"]["type"] };
type RowOf<Query> = Query extends SQL<infer Row> ? Row : Awaited<Query> extends (infer Row)[] ? Row : never;
type Rows = postgres.RowList<Record<string, unknown>[]>;
type Fields = Record<string, unknown>;

const dialect = new PgDialect();

export function textOf(query: SQLWrapper): string {
  return dialect.sqlToQuery(sql`${query.getSQL()}`.inlineParams()).sql.trim();
}

function paramsFor(build: (...params: never) => unknown): never {
  return Array.from({ length: build.length }, (_, place) => sql.raw(`$arg${place}`)) as never;
}

/** Numbers the arguments that a text uses, since Postgres refuses one that it cannot find a type for. */
export function prepare(named: string, isKept = true) {
  const used = [...new Set(named.match(/\$(?:arg\d+|viewer)/g))];
  const text = named.replace(/\$(?:arg\d+|viewer)/g, (name) => `$${used.indexOf(name) + 1}`);
  const places = used.map((name) => (name === "$viewer" ? undefined : Number(name.slice("$arg".length))));
  return {
    text,
    send({ connection, viewer }: Session, args: unknown[]): postgres.PendingQuery<Fields[]> {
      const values = places.map((place) => (place === undefined ? viewer : (args[place] ?? null)));
      return connection.unsafe(text, values as never[], { prepare: isKept, simple: false } as never);
    },
  };
}

/** The builder names a row's fields itself, and leaves that out of its SQL. Raw SQL names its own. */
function fieldNamesOf(query: SQLWrapper): string[] | undefined {
  const { config } = query as { config?: { fields?: Fields; returningFields?: Fields } };
  const fields = config?.fields ?? config?.returningFields;
  return fields && Object.keys(fields);
}

function reading(build: (...params: never) => SQLWrapper, pick: (rows: Fields[]) => unknown, isKept = true): Statement {
  return {
    compile(restrict) {
      const built = build(...(paramsFor(build) as never[] as never));
      const [{ text, send }, names] = [prepare(restrict(textOf(built)), isKept), fieldNamesOf(built)];

      return {
        texts: [text],
        async run(session, args) {
          const sent = send(session, args);
          return pick(names ? (await sent.values()).map((values) => zipObject(names, values)) : [...(await sent)]);
        },
      };
    },
  };
}

function firstField(row: Fields | undefined): unknown {
  return row && Object.values(row)[0];
}

/** Gives all rows. */
export function rows<Given extends Params, Query extends SQLWrapper>(
  build: (...params: Given) => Query,
): Statement<ArgsOf<Given>, RowOf<Query>[]> {
  return reading(build, (all) => all) as never;
}

/** Makes a value an argument of the query, so that it is never part of its text. */
export type Bind = <Value>(value: Value) => Param<Value>;

/** Gives all rows of a query whose text is built anew for each call. `sample` stands for those calls in checks. */
export function shapedRows<Shape, Query extends SQLWrapper>(
  sample: Shape,
  build: (shape: Shape, bind: Bind) => Query,
): Statement<[shape: Shape], RowOf<Query>[]> {
  return {
    compile(restrict) {
      const shaped = (shape: Shape, values: unknown[]): Compiled => {
        const bind: Bind = (value) => sql.raw(`$arg${values.push(value) - 1}`) as never;
        return reading(
          () => build(shape, bind),
          (all) => all,
          false,
        ).compile(restrict);
      };
      return {
        texts: shaped(sample, []).texts,
        run(session, [shape]) {
          const values: unknown[] = [];
          return shaped(shape, values).run(session, values as never) as Promise<RowOf<Query>[]>;
        },
      };
    },
  };
}

/** Gives the first row, if there is one. */
export function row<Given extends Params, Query extends SQLWrapper>(
  build: (...params: Given) => Query,
): Statement<ArgsOf<Given>, RowOf<Query> | undefined> {
  return reading(build, ([first]) => first) as never;
}

/** Gives the row of a query that always has one. */
export function one<Given extends Params, Query extends SQLWrapper>(
  build: (...params: Given) => Query,
): Statement<ArgsOf<Given>, RowOf<Query>> {
  return row(build) as never;
}

/** Gives the one field of each row. */
export function column<Given extends Params, Query extends SQLWrapper>(
  build: (...params: Given) => Query,
): Statement<ArgsOf<Given>, RowOf<Query>[keyof RowOf<Query>][]> {
  return reading(build, (all) => all.map(firstField)) as never;
}

/** Gives the one field of a query that always has a row. */
export function value<Given extends Params, Query extends SQLWrapper>(
  build: (...params: Given) => Query,
): Statement<ArgsOf<Given>, RowOf<Query>[keyof RowOf<Query>]> {
  return reading(build, ([first]) => firstField(first)) as never;
}

/** Tells whether a query has any row. */
export function exists<Given extends Params>(
  build: (...params: Given) => SQLWrapper,
): Statement<ArgsOf<Given>, boolean> {
  return reading(build, (all) => all.length > 0) as never;
}

/** Writes or locks, and gives the number of rows. Of several statements, which share a round trip, that of the last. */
export function command<Given extends Params>(
  build: (...params: Given) => SQLWrapper | SQLWrapper[],
): Statement<ArgsOf<Given>, number> {
  return {
    compile() {
      const { texts, run } = together([build(...(paramsFor(build) as Given))].flat().map(textOf));
      return { texts, run: async (session, args) => (await run(session, args)).at(-1)?.count ?? 0 };
    },
  };
}

/** Raw statements in one round trip and one transaction. Gives the row of the last. */
export function batch<Given extends Params, Last extends SQL>(
  build: (...params: Given) => readonly [...SQL[], Last],
): Statement<ArgsOf<Given>, RowOf<Last>> {
  return {
    compile(restrict) {
      const statements = build(...(paramsFor(build) as Given));
      const { texts, run } = together(statements.map(textOf).map(restrict));
      return { texts, run: async (session, args) => (await run(session, args)).at(-1)?.[0] as RowOf<Last> };
    },
  };
}

function together(texts: string[]): Compiled<unknown[], Rows[]> {
  const prepared = texts.map((text) => prepare(text));
  return {
    texts: prepared.map(({ text }) => text),
    run(session, args) {
      const sent = prepared.map(({ send }) => send(session, args));
      return (sent.length > 1 ? session.connection.batch(sent) : Promise.all(sent)) as Promise<Rows[]>;
    },
  };
}
