/** Usage: node bare-route.ts DATABASE_URL. The least that a server can do to keep a request. Prints its address. */

import { connectPostgres } from "@muster/store/connect";
import fastify from "fastify";

const sql = connectPostgres(process.argv[2] ?? "", { max: 12 });
await sql`create table notes (id bigserial primary key, text text not null)`;

const app = fastify().post<{ Body: { text: string } }>("/capture", async ({ body }, reply) => {
  await sql`insert into notes (text) values (${body.text})`;
  return reply.code(201).send({ stored: true });
});
console.log(await app.listen({ host: "127.0.0.1", port: 0 }));
