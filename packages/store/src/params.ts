import type { Instant } from "@muster/schema";
import type { Placeholder, SQL } from "drizzle-orm";

/** An argument of a query, as its SQL sees it. */
export type Param<Value> = SQL<Value> & Placeholder;

export type Maybe<Value> = Param<Value | undefined>;
export type Int = Param<number>;
export type Text = Param<string>;
export type Time = Param<Instant>;
export type Ids = Param<number[]>;
export type Texts = Param<string[]>;
export type Flag = Param<boolean>;
