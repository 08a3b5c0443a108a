import type { MemberProfile } from "./team.ts";
import type { Due, Instant } from "./time.ts";
import type { SignalKind, SourceState, TaskType, Urgency } from "./vocabulary.ts";

/** One version of one thing. Its text is well-formed and free of NUL. People are named as the source names them. */
export interface Signal extends EventDetails {
  source: string;
  /** The name under which it first came. */
  id: string;
  /** What its source calls it, if that is not its `id`: it has moved, or its name was another item's before. */
  name?: string;
  /** Another item has gone by one of its names. */
  namesake?: boolean;
  kind: SignalKind;
  title: string;
  body: string;
  /** The time of this version. */
  at: Instant;
  state: SourceState;
  /** When the item was opened or this episode of the alert began. */
  created?: Instant;
  author?: string;
  url?: string;
  /** Shared by a conversation within its source: the id of its first message, or of the item commented on. */
  thread?: string;
  assignee?: string;
  due?: Due;
  urgency?: Urgency;
  type?: TaskType;
  estimate_minutes?: number;
  labels?: string[];
  to?: string[];
  cc?: string[];
  reviewers?: string[];
  /** Names beside `id` and `url` by which others refer to it, such as `PROJ-12`. */
  keys?: string[];
  /** Ids, keys or URLs of other items, as are the next three. */
  links?: string[];
  blocked_by?: string[];
  /** What a pull request is the work for. */
  fixes?: string[];
  /** What is finished because this commit or pull request reached the default branch. */
  closes?: string[];
  /** Why its tracker holds it as `blocked`. */
  waiting_on?: string;
  /** The alert group. */
  group?: string;
  /** An auto-reply, bounce, newsletter or bot message. */
  automated?: boolean;
  private?: boolean;
  /** `copy_of` is the private signal whose task was shared. */
  capture?: { key?: string; copy_of?: number };
  /** Where notes were read from: see `FileOrigin`. */
  folder?: string;
}

export interface EventDetails {
  /** Dates for an all-day event, whose `end` is the day after its last. */
  start?: Due;
  end?: Due;
  attendees?: string[];
  declined?: string[];
  /** An RFC 5545 rule such as `FREQ=WEEKLY;BYDAY=MO`, expanded in `timezone`. */
  recurrence?: string;
  timezone?: string;
  /** Starts that the rule yields but that do not take place. A moved occurrence is a signal of its own. */
  except?: Due[];
  /** Starts beside the rule's. */
  also?: Due[];
  /** This changed occurrence changes all later ones of its series alike. */
  onwards?: boolean;
  free?: boolean;
  out_of_office?: boolean;
  /** From someone's own calendar, so it is theirs whoever else attends. */
  personal?: boolean;
}

/** As a reader gives it: with no time of its own, it takes its arrival's. */
export type IncomingSignal = Omit<Signal, "at" | "name" | "namesake"> & { at?: Instant };

export type SignalField = Exclude<keyof IncomingSignal, "capture" | "folder">;

/** What a service knows an item by, whatever the item is called. */
export interface StableId {
  /** `scheme:value`. A service may have several schemes, and ids of two say nothing about each other. */
  id: string;
  /** Where the id is unique, unless that is everywhere. */
  site?: string;
  /** `site` is a gateway, which does not say what site is behind it. */
  gateway?: boolean;
}

/** What a reader knows of a record beside its content. It is no part of the hash by which repeats are found. */
export interface Provenance {
  stable?: StableId;
  /** The fields that this view of the item does not tell of. */
  unsaid?: SignalField[];
  /** It says how things stand as it is sent, and none of its times says when that was. */
  present?: boolean;
  /**
   * True if it is private because the team may not be meant to read it. Another record of it may have shown that they
   * are. False if its record says that it is not restricted.
   */
  guarded?: boolean;
  run?: CheckRun;
  /** Tells its sender from others that may send an alert with the same id. */
  sender?: string;
}

/** The run that a check's result is of. A rerun keeps its number, and a later run has a higher one. */
export interface CheckRun {
  /** Numbers of two schemes cannot be compared. */
  scheme: string;
  number: number;
  /** A digest of its commit's id. */
  commit: string;
}

/** What a signal must remember, beside its latest version, to put the next in order. Of most signals, nothing. */
export interface History {
  /** The time that the version gave itself, if that was after its arrival. */
  claimed?: Instant;
  /** If `claimed` is beyond belief: the time of the last version whose time was not. */
  last_dated?: Instant;
  /** When a sender that states the present last did so. */
  heard?: Instant;
  /** Digests of the last versions that no time puts in order, so that they are known when they come again. */
  prints?: string[];
  /** The fields that the version left unsaid, and the time of the one that they are from. */
  gaps?: { fields: SignalField[]; since?: Instant };
  /** Of a check: its latest result's run, or while it fails, the latest run that has failed. */
  run?: CheckRun;
  /** Of an alert: the senders at which it fires, each with the start that it gave and when it last said so. */
  firing?: { sender: string; created?: Instant; heard: Instant }[];
}

/** Bytes as they arrived: a file, a part of one, or a request's body. */
export interface Delivery {
  name: string;
  bytes: Uint8Array;
  /** The line of the file on which these bytes begin. */
  line?: number;
  /** What a reader needs that is not in the bytes, such as a webhook's event header. Never a secret. */
  hints?: Record<string, string>;
}

export interface Reject {
  file: string;
  line: number | null;
  cause: string;
  raw: Uint8Array;
}

/** One for all that a delivery names after its file. Another file may have that name, and this one get another. */
export interface FileOrigin {
  holds: "rows" | "notes";
  /** A digest of each folder on its path, each after a slash. Empty if the path is not known. */
  folder: string;
}

/** Which events an export of a calendar holds. */
export interface CalendarListing {
  name: string;
  /** No other calendar can have this name. */
  unique: boolean;
  ids: string[];
  exported_at?: Instant;
  /** The range that was exported, if not the whole calendar. */
  from?: Instant;
  to?: Instant;
}

export interface ReadSignal {
  signal: IncomingSignal;
  /** The record as it was written, unless the signal itself keeps all of that. */
  raw?: Uint8Array;
  file?: FileOrigin;
  provenance?: Provenance;
}

export interface Reading {
  listing?: CalendarListing;
  signals: ReadSignal[];
  members: MemberProfile[];
  rejects: Reject[];
  warnings: string[];
}

/** The source of the copies that sharing a task makes of its words. */
export const SHARED_COPIES = "shared";
