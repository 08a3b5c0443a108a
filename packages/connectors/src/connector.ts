import type { SourceSetting, SourceType } from "@muster/schema/source-types";
import type { Shape } from "@muster/sources/intake";
import type { Page, Poll } from "./poller.ts";
import type { Sender } from "./webhook.ts";

export interface CheckedSetting extends SourceSetting {
  /** What it must look like. An `address` is a URL to which a credential may safely go. */
  shape?: RegExp | "address";
}

export interface Poller extends SourceType {
  every: number;
  settings?: Record<string, CheckedSetting>;
  secretIsAddress?: boolean;
  /** Loaded only to poll. It gets back the settings of its type, and a cursor of its own making. */
  load(): Promise<(poll: Poll<never, never>) => AsyncIterable<Page<unknown>>>;
}

/** All that Muster knows of one service. Its webhooks and pollers stand under the names of their source types. */
export interface Connector {
  /** Its kinds of JSON record, wherever they come from. */
  shapes?: Shape[];
  webhooks?: Record<string, Omit<SourceType, "every" | "settings"> & Sender>;
  pollers?: Record<string, Poller>;
}

export function apiAt(url: string): CheckedSetting {
  return { about: "the address of the API", default: url, shape: "address" };
}
