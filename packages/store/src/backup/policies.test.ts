import * as schema from "@muster/schema/tables";
import { is } from "drizzle-orm";
import { getTableConfig, PgTable } from "drizzle-orm/pg-core";
import { expect, test } from "vitest";
import { isLeftOut, policies } from "./policies.ts";

const tables = Object.values(schema)
  .filter((value) => is(value, PgTable))
  .map((table) => getTableConfig(table));
const listed = policies.map(({ table }) => table);
const columns = policies
  .filter(({ file }) => file)
  .flatMap((policy) =>
    (tables.find(({ name }) => name === policy.table)?.columns ?? []).map(({ name, notNull, hasDefault }) => ({
      name: `${policy.table}.${name}`,
      isNeeded: notNull && !hasDefault,
      isKept: !isLeftOut(policy, name),
    })),
  );

test("every table has one export policy", () => {
  expect(listed.toSorted()).toEqual(tables.map(({ name }) => name).toSorted());
});

test("a table is restored after those that it refers to", () => {
  const early = tables.filter(({ name, foreignKeys }) =>
    foreignKeys.some((key) => listed.indexOf(getTableConfig(key.reference().foreignTable).name) > listed.indexOf(name)),
  );
  expect(early.map(({ name }) => name)).toEqual([]);
});

test("a row can be restored without the columns that a backup leaves out", () => {
  expect(columns.filter(({ isNeeded, isKept }) => isNeeded && !isKept)).toEqual([]);
});

test("no column that is named like a credential is exported", () => {
  expect(columns.filter(({ name, isKept }) => isKept && /\..*(?:secret|sealed|password|token$)/.test(name))).toEqual(
    [],
  );
});
