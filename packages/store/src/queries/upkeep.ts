import { command, type Param, sql } from "../builder.ts";

export const member = {
  notify: command((channel: Param<string>) => sql`select pg_notify(${channel}, '')`),
};

export const system = {};
