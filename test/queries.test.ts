import { globSync, readFileSync } from "node:fs";
import { tasks } from "@muster/schema/tables";
import { db } from "@muster/store/builder";
import { connectPostgres } from "@muster/store/connect";
import { restrict } from "@muster/store/privacy";
import * as topics from "@muster/store/queries";
import { rows } from "@muster/store/statement";
import { statementsOf } from "@muster/store/store";
import { sql } from "drizzle-orm";
import { expect, inject, onTestFinished, test } from "vitest";
import { cloneTemplate } from "./support/databases.ts";
import { startMuster } from "./support/muster.ts";
import { mail } from "./support/queue.ts";

function connect(url: string) {
  const connection = connectPostgres(url, { max: 1 });
  onTestFinished(() => connection.end());
  return connection;
}

test("every named query is one that Postgres can prepare against the schema", async () => {
  const connection = connect(await cloneTemplate(inject("databaseUrl")));
  const faults = [];
  for (const [topic, queries] of Object.entries(topics)) {
    expect(Object.keys(queries.member).filter((name) => name in queries.system)).toEqual([]);
    for (const [name, compiled] of Object.entries(statementsOf(queries, "system"))) {
      try {
        for (const text of compiled().texts) await connection.unsafe(text, [], { simple: false }).describe();
      } catch (error) {
        faults.push(`${topic}.${name}: ${error.message}`);
      }
    }
  }
  expect(faults).toEqual([]);
});

test.each([
  ["the builder", () => db.select({ title: tasks.title }).from(tasks)],
  ["raw SQL", () => sql`select body from signals`],
  ["a subquery", () => sql`select from team where exists (select from candidates)`],
  [
    "a recursive query",
    () => sql`with recursive found as (select id from tasks union select id from found) select * from found`,
  ],
  ["a table with no owner of its own", () => sql`select reasons from scores`],
])("a member's query with no check in it reads nothing of another's: %s", async (_, build) => {
  const { run, env } = await startMuster();
  await run([mail("m1", "Could you please send the contract to legal by Friday?")]);
  const connection = connect(env.MUSTER_DATABASE_URL);
  const readAs = (viewer) => rows(build).compile(restrict).run({ connection, viewer }, []);
  expect(await readAs("mina")).toHaveLength(1);
  for (const other of ["ravi", null]) expect(await readAs(other)).toEqual([]);
});

test.each(["select * from tasks for update", "delete from comments returning text", "select * from public.signals"])(
  "a member's query cannot go round its store: %s",
  (text) => expect(() => restrict(text)).toThrow(/cannot return rows/),
);

test("the rows of tasks have one writer", () => {
  const writing = Object.entries(topics).flatMap(([topic, queries]) =>
    Object.entries(statementsOf(queries, "system"))
      .filter(([, compiled]) => /\b(?:insert into|update|delete from) "?tasks\b/.test(compiled().texts.join()))
      .map(([name]) => `${topic}.${name}`),
  );
  expect(writing.filter((name) => !name.startsWith("tasks."))).toEqual([]);
  const callers = globSync("{packages/core,apps/*}/src/**/*.ts").filter((file) =>
    writing.some((name) => readFileSync(file, "utf8").includes(`.${name}(`)),
  );
  expect(callers).toEqual(["packages/core/src/tasks/update.ts"]);
});
