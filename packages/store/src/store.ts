import { mapValues, once } from "es-toolkit";
import type postgres from "postgres";
import { restrict } from "./privacy.ts";
import * as topics from "./queries.ts";
import type { Compiled, Session, Statement } from "./statement.ts";

type Topics = typeof topics;
type Statements = Record<string, Statement>;
type Runnable<Group> = {
  [Name in keyof Group]: Group[Name] extends Statement<infer Args, infer Result>
    ? (...args: Args) => Promise<Result>
    : never;
};

interface Transacting {
  readonly isInTransaction: boolean;
  /** Within a transaction it is a savepoint. */
  transaction<Result>(work: (store: this) => Promise<Result>): Promise<Result>;
}

type MemberQueries = { [Topic in keyof Topics]: Runnable<Topics[Topic]["member"]> };
type AllQueries = { [Topic in keyof Topics]: Runnable<Topics[Topic]["member"] & Topics[Topic]["system"]> };

/** Bound to one member: whatever it reads is what they may see. */
export interface MemberStore extends MemberQueries, Transacting {}

/** For triage and background work. It has a member's queries too, which give what is shared unless it is bound to one. */
export interface Store extends AllQueries, Transacting {}

/** Kept off the stores themselves, so that holding one gives no way to its connection. */
const sessions = new WeakMap<object, Session>();

export type Reach = "member" | "system";

/** Each statement of a topic that a store of this reach has, compiled when it is first needed. */
export function statementsOf(
  topic: { member: Statements; system: Statements },
  reach: Reach,
): Record<string, () => Compiled> {
  return {
    ...mapValues(topic.member, (statement) => once(() => statement.compile(restrict))),
    ...(reach === "system" && mapValues(topic.system, (statement) => once(() => statement.compile((text) => text)))),
  };
}

export function sessionOf(holder: object): Session {
  return sessions.get(holder) as Session;
}

function bound<Shape extends object>(prototype: object, session: Session): Shape {
  const made = Object.create(prototype);
  sessions.set(made, session);
  return made;
}

/** Every request and transaction makes a store, so all that they have in common is in a prototype. */
function prototypeFor(reach: Reach): Transacting {
  const prototype: Transacting = {
    get isInTransaction() {
      return "savepoint" in sessionOf(this).connection;
    },
    transaction(work) {
      const session = sessionOf(this);
      return (session.connection as postgres.Sql).begin((connection) =>
        work(bound(prototype, { ...session, connection })),
      ) as never;
    },
  };
  for (const [name, topic] of Object.entries(topics)) {
    const queries = mapValues(
      statementsOf(topic, reach),
      (compiled) =>
        function (this: object, ...args: unknown[]) {
          return compiled().run(sessionOf(this), args as never);
        },
    );
    Object.defineProperty(prototype, name, {
      get() {
        return bound(queries, sessionOf(this));
      },
    });
  }
  return prototype;
}

const prototypes = { member: prototypeFor("member"), system: prototypeFor("system") };

export function storeOn(session: Session, reach: "system"): Store;
export function storeOn(session: Session, reach: Reach): MemberStore;
export function storeOn(session: Session, reach: Reach): MemberStore {
  return bound(prototypes[reach], session);
}
