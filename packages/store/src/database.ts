import { MusterError } from "@muster/schema";
import type postgres from "postgres";
import { CACHED_PLANS, connectPostgres, FROZEN_AFTER } from "./connect.ts";
import { isOutage, unreachable } from "./faults.ts";
import { requireCurrentFormat } from "./migrate.ts";
import { Notifier } from "./notifier.ts";
import { openPresence } from "./presence.ts";
import { type MemberStore, type Store, sessionOf, storeOn } from "./store.ts";
import { type Dial, Watchdog } from "./watchdog.ts";

/** Postgres refuses JSON with NUL or half a surrogate pair, which any cut through an emoji leaves. */
function toStorableJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes("\\u")) return json;
  return json.replace(/\\(?:\\|u0000|ud[89a-f]..)/g, (escaped) => (escaped === "\\\\" ? escaped : "\ufffd"));
}

const POOLS = {
  // A plan that was cached while a table was empty would scan it once it is full.
  general: { max: 8, planning: { plan_cache_mode: "force_custom_plan" } },
  keyed: { max: 10, planning: CACHED_PLANS },
};

function openPool(url: string, kind: keyof typeof POOLS, socket: Dial): postgres.Sql {
  const { max, planning } = POOLS[kind];
  return connectPostgres(url, {
    socket: socket as never,
    max,
    connect_timeout: 3,
    queue_timeout: 20,
    backoff: 0.25,
    idle_timeout: 300,
    types: {
      instant: { to: 1184, from: [1184], serialize: String, parse: (text: string) => new Date(text).toISOString() },
      bigint: { to: 20, from: [20], serialize: String, parse: Number },
      json: { to: 114, from: [114], serialize: toStorableJson, parse: JSON.parse },
    } as never,
    connection: {
      application_name: "muster",
      TimeZone: "UTC",
      idle_in_transaction_session_timeout: FROZEN_AFTER,
      ...planning,
      random_page_cost: 1.1,
      jit: "off",
      default_statistics_target: 10,
    },
  });
}

/** One process's connections to a team's Postgres. */
export class Database {
  readonly store: Store;
  /** For intake and triage, which find all their rows by key. Planning each query would cost more than running it. */
  readonly keyed: Store;
  readonly #url: string;
  readonly #watchdog: Watchdog;
  readonly #pools: [general: postgres.Sql, keyed: postgres.Sql];

  /** It connects when it is first used. */
  constructor(url: string) {
    this.#url = url;
    this.#watchdog = new Watchdog(url);
    this.#pools = [openPool(url, "general", this.#watchdog.dial), openPool(url, "keyed", this.#watchdog.dial)];
    this.store = storeOn({ connection: this.#pools[0], viewer: null }, "system");
    this.keyed = storeOn({ connection: this.#pools[1], viewer: null }, "system");
  }

  /** Refuses a store that is out of reach, of another format, or without a team. */
  async teamId(): Promise<string> {
    await requireCurrentFormat(this.#pools[0]).catch((error: unknown) => {
      throw isOutage(error) ? unreachable("Postgres", "MUSTER_DATABASE_URL", error) : error;
    });
    const team = await this.store.team.find();
    if (!team) throw new MusterError("unavailable", 'This store has no team yet. Run "muster init".');
    return team.id;
  }

  notifier(channel: string): Notifier {
    return new Notifier(this.#pools[0], channel);
  }

  /** For a worker, which ends it when it stops. */
  openPresence(): ReturnType<typeof openPresence> {
    return openPresence(this.#url, this.#watchdog.dial);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#pools.map((pool) => pool.end({ timeout: 5 })), this.#watchdog.close()]);
  }
}

/** On the same connection, and so in the same transaction. */
export function boundTo(store: MemberStore, viewer: string | null): MemberStore {
  return storeOn({ ...sessionOf(store), viewer }, "member");
}

/** With the queries that read everyone's rows. Its other queries stay bound to the same member. */
export function unrestricted(store: MemberStore): Store {
  return storeOn(sessionOf(store), "system");
}
