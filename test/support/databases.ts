import { randomUUID } from "node:crypto";
import { connectPostgres } from "@muster/store/connect";
import { migrateStore } from "@muster/store/migrate";

const TEMPLATE = "muster_template";

/** Makes a database on the same server, and returns its URL. */
export async function createDatabase(serverUrl: string, name: string, template = "template1") {
  const sql = connectPostgres(serverUrl, { max: 1 });
  await sql`create database ${sql(name)} template ${sql(template)} strategy file_copy`.finally(() => sql.end());
  return Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href;
}

export async function createTemplate(serverUrl: string) {
  await migrateStore(await createDatabase(serverUrl, TEMPLATE));
}

/** A migrated database with no team in it yet. */
export function cloneTemplate(serverUrl: string) {
  return createDatabase(serverUrl, `test_${randomUUID().replaceAll("-", "")}`, TEMPLATE);
}
