import { z } from "zod";
import type { Scope } from "../team.ts";

/** All that an interface needs to offer an operation. Core holds the one handler. */
export interface Contract {
  summary: string;
  /** Its `:names` are taken from the input. The rest of the input is the query of a GET, or else the body. */
  route: `${"GET" | "POST" | "PATCH" | "DELETE"} /${string}`;
  scope: Scope;
  input: z.ZodObject;
  /** Fields of the input that reach the handler unchanged, even with characters that Postgres cannot hold. */
  verbatim?: string[];
  /** A `null` answer is a 204. Wrap each field that must never be stored in `secret`. */
  output: z.ZodType;
  /** It may take long, so it opens its own transactions, and over REST it tells its progress as server-sent events. */
  streams?: true;
  /** Its handler opens a transaction when it needs one, since often one statement does all. */
  ownTransaction?: true;
  /** The status of a success, if not 200. */
  status?: number | ((output: never) => number);
}

export function routeOf(contract: Pick<Contract, "route">): { method: string; path: string } {
  const [method = "", path = ""] = contract.route.split(" ");
  return { method, path };
}

type Action<Fields extends z.ZodRawShape, Output> = Pick<Contract, "summary" | "route" | "scope"> & {
  input: z.ZodObject<z.util.Writeable<{ id: z.ZodType<number, string> } & Fields>, z.core.$strict>;
  output: Output;
};

/** Makes the contracts of writes such as `POST /tasks/:id/done`, which act on one thing and answer with it. */
export function actionsOn<Output extends z.ZodType>(path: `/${string}`, id: z.ZodType<number, string>, output: Output) {
  return <Fields extends z.ZodRawShape>(verb: string, summary: string, fields: Fields): Action<Fields, Output> => ({
    summary,
    route: `POST ${path}/:id/${verb}`,
    scope: "write",
    input: z.strictObject({ id, ...fields }),
    output,
  });
}

export const nonBlank = z.string().trim().min(1, "must not be blank");

/** An id such as `MU-7`, which may be typed in any case or as the bare number. It parses to the number. */
export function numberedId(prefix: string): z.ZodType<number, string> {
  return z
    .string()
    .regex(new RegExp(`^(?:${prefix}-|${prefix.toLowerCase()}-)?\\d{1,9}$`), `is not an id such as ${prefix}-7`)
    .transform((id) => Number(id.replace(/^\D+/, "")));
}

export const taskId = numberedId("MU");
export const goalId = numberedId("G");

export const paging = {
  limit: z.int().min(1).max(1000).default(50),
  cursor: z.string().max(200).optional(),
};

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

export function pageOf<Item extends z.ZodType>(item: Item): z.ZodType<Page<z.infer<Item>>> {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable() });
}

/** A weekday is the nearest one, today included. */
export const DAY_NAME = /^(?:yesterday|today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day)$/i;

/** Leaves room for any zone and span within what Postgres and a year of four digits hold. */
export function inKnownYears<Time extends z.ZodType<string, string>>(time: Time): Time {
  return time.refine((text) => !/^[09]\d{3}-/.test(text), "is not in the years 1000 to 8999");
}

/** A date or a time. One with no zone is in the team's. */
export const isoForms = [z.iso.date(), z.iso.datetime({ offset: true, local: true })] as const;

export const dateOrTime = inKnownYears(
  z.union(isoForms, { error: "is not a date such as 2027-01-08 or a time such as 2027-01-08T15:00:00Z" }),
);
