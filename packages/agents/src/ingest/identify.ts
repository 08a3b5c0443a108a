import type { Instant, Signal, StableId } from "@muster/schema";
import { isEqual, maxBy, uniq } from "es-toolkit";
import { stateOnly } from "./gaps.ts";
import type { StoredVersion, Version } from "./ingest.ts";

/** The services in which an item can move, or its project can be renamed. */
const RENAMING_SOURCES = new Set(["github", "gitlab", "gitea", "jira", "linear"]);

/** What tells a stored item from others. */
export interface Known
  extends Pick<Signal, "source" | "id" | "title" | "at" | "created" | "name" | "namesake" | "private"> {
  owner: string | null;
  stable?: StableId;
  /** The names beside `id` under which it has come. */
  names: string[];
}

export function mayBeRenamed({ signal }: Version): boolean {
  return RENAMING_SOURCES.has(signal.source);
}

/** Finds items by name and by stable id. */
class ItemIndex {
  readonly #items = new Map<string, Set<Known>>();

  readonly #owners = new Set<string | null>();

  add(item: Known): void {
    this.#owners.add(item.owner);
    for (const key of [item.id, ...item.names, ...(item.stable ? [`\n${item.stable.id}`] : [])]) {
      const scoped = JSON.stringify([item.source, item.owner, key]);
      this.#items.set(scoped, (this.#items.get(scoped) ?? new Set<Known>()).add(item));
    }
  }

  named({ signal, owner }: Version, name: string): Known[] {
    return [...(this.#items.get(JSON.stringify([signal.source, owner, name])) ?? [])];
  }

  withStableId(version: Version): Known[] {
    const found = version.stable ? this.named(version, `\n${version.stable.id}`) : [];
    return found.filter((item) => hasStableId(item, version));
  }

  /** The item that a version is of, or comments on, as this member has it, or as the team does. */
  copyFor(owner: string | null, arrived: Version): Known | undefined {
    const version = { ...arrived, owner };
    const { kind, id, thread = id, at } = version.signal;
    if (kind === "message") return meantBy(this.named(version, thread), thread, at);
    return this.withStableId(version)[0] ?? this.named(version, id).find((item) => !isOther(item, version));
  }

  /** The members who have a private copy of a version's item. */
  ownersOf(version: Version): string[] {
    return [...this.#owners].filter((owner): owner is string => owner !== null && !!this.copyFor(owner, version));
  }
}

function isSameMoment(a: Instant | undefined, b: Instant | undefined): boolean {
  // Some webhooks leave out the milliseconds that their API gives.
  return a?.slice(0, 19) === b?.slice(0, 19);
}

function hasStableId(item: Known, { stable, signal }: Version): boolean {
  if (!stable || item.stable?.id !== stable.id) return false;
  if (item.stable.site === stable.site) return true;
  // Every site counts from the same number, so a gateway's issue must also have been made at the same moment.
  const isAlike = signal.created ? isSameMoment(signal.created, item.created) : signal.title === item.title;
  return item.stable.gateway !== stable.gateway && isAlike;
}

/** Whether a version is of another item than the one that has its name. */
function isOther(item: Known, version: Version): boolean {
  const { stable, signal } = version;
  const schemeOf = ({ id }: StableId): string => id.slice(0, id.indexOf(":"));
  if (stable && item.stable && schemeOf(stable) === schemeOf(item.stable)) return stable.id !== item.stable.id;
  if (!(stable ?? item.stable) || !signal.created || !item.created) return false;
  return !isSameMoment(signal.created, item.created) && signal.title !== item.title;
}

/** Of the items that have gone by a name, the last that was made before the version, and at best still has that name. */
function meantBy(items: Known[], name: string, at: Instant): Known | undefined {
  const existing = items.filter(({ created = "" }) => created <= at);
  const holders = existing.filter((item) => (item.name ?? item.id) === name);
  const likeliest = [holders, existing, items].find((some) => some.length > 0) ?? [];
  return maxBy(likeliest, ({ created }) => Date.parse(created ?? "") || 0);
}

function enter(version: Version, registry: ItemIndex): Known {
  const { source, id: name, title, at, created } = version.signal;
  const others = registry.named(version, name);
  let id = name;
  for (let count = 2; others.some((other) => other.id === id); count++) id = `${name}~${count}`;
  return { source, id, title, at, created, name, owner: version.owner, names: [] };
}

/** The version under its item's id. Through a gateway, it gets the address of the site if that is known. */
function asVersionOf(item: Known, version: Version): Version {
  const { stable, signal } = version;
  const site = stable?.gateway && item.stable?.site;
  const atSite = (text: string): string => (site ? text.replace(stable.site ?? "", () => site) : text);
  const name = atSite(signal.id);
  const renamed = {
    ...signal,
    id: item.id,
    ...(name !== item.id && { name }),
    ...(item.namesake && { namesake: true }),
    ...(signal.url && { url: atSite(signal.url) }),
  };
  return { ...version, signal: renamed, stable: item.stable, names: item.names.length > 0 ? item.names : undefined };
}

/** Notes what a version tells of its item. */
function learn(item: Known, version: Version, registry: ItemIndex): void {
  const { stable, signal } = version;
  if (stable && (!stable.gateway || !item.stable) && !isEqual(stable, item.stable)) item.stable = stable;
  if (signal.id !== item.id && !item.names.includes(signal.id)) {
    item.names = [...item.names, signal.id];
    if (signal.at >= item.at) item.name = signal.id;
  }
  if (signal.at >= item.at) item.private = signal.private;
  registry.add(item);
}

/** A comment's id begins with its item's name, so it may be stored under any name that the item has had. */
export function namesOfComment({ signal: { id, thread } }: Version, item: Pick<Known, "id" | "names">): string[] {
  return thread && id.startsWith(`${thread}/`)
    ? [item.id, ...item.names].map((it) => it + id.slice(thread.length))
    : [];
}

function asComment(version: Version, registry: ItemIndex): Version {
  const { signal } = version;
  const item = signal.thread && meantBy(registry.named(version, signal.thread), signal.thread, signal.at);
  if (!item || item.names.length === 0) return version;
  const names = namesOfComment(version, item);
  const id = [signal.id, ...names].find((name) => registry.named(version, name).length > 0) ?? names[0] ?? signal.id;
  const name = id === signal.id ? {} : { name: signal.id };
  return { ...version, signal: { ...signal, id, ...name, ...(item.namesake && { thread: item.id }) } };
}

/**
 * Gives each version the id of the item that it is a version of: the one with its stable id, else the one with its
 * name unless that is plainly another. `learned` holds the known items that gained a stable id or a name.
 */
export function identify<Stored extends Known>(
  arrived: Version[],
  known: Stored[],
): { versions: Version[]; learned: Stored[] } {
  const registry = new ItemIndex();
  const copies = known.map((item) => ({ ...item }));
  for (const item of copies) registry.add(item);
  const isItem = (version: Version): boolean => mayBeRenamed(version) && version.signal.kind !== "message";
  const items = arrived.map((version) =>
    isItem(version) ? copiesOf(keptPrivate(version, registry), registry) : undefined,
  );
  const versions = arrived.flatMap((version, index) => {
    const own = items[index]?.map(([item, copy]) => asVersionOf(item, copy));
    return own ?? (mayBeRenamed(version) ? asComment(keptPrivate(version, registry), registry) : version);
  });
  const learned = copies.filter(
    ({ stable, names }, index) => stable !== known[index]?.stable || names !== known[index]?.names,
  );
  return { versions, learned };
}

/** A member's confidential item stays theirs, and so do its comments, until a later record says that it is no longer. */
function keptPrivate(version: Version, registry: ItemIndex): Version {
  const { signal, owner, guarded, stable, arrival } = version;
  const own = owner === null && !arrival.shared ? registry.copyFor(arrival.added_by, version) : undefined;
  if (!own?.private || own.owner === null || !own.stable) return version;
  const isLate = stable && signal.at < own.at && !registry.copyFor(null, version);
  if (guarded === false && !isLate) return version;
  return { ...version, owner: own.owner, guarded: true, signal: { ...signal, private: true } };
}

/**
 * An item that has become confidential, or public, is stored both for the team and for a member. Each copy follows
 * it, so that none stays open for good. Of a confidential version the team's copy learns only the state.
 */
function copiesOf(version: Version, registry: ItemIndex): [Known, Version][] {
  const { owner, guarded, stable } = version;
  const owners = owner === null && (stable || guarded !== undefined) ? registry.ownersOf(version) : [];
  const shared = owner !== null && guarded && registry.copyFor(null, version);
  const copies = [version, ...owners.map((member) => ({ ...version, owner: member }))].flatMap((copy) =>
    itemsOf(copy, registry).map((item): [Known, Version] => [item, copy]),
  );
  return shared ? [[shared, stateOnly(version, shared.name ?? shared.id)], ...copies] : copies;
}

/** One item, unless it was stored twice before its stable id was known: then the copy that fell behind follows too. */
function itemsOf(version: Version, registry: ItemIndex): Known[] {
  const { id: name, at } = version.signal;
  const same = registry.withStableId(version);
  const named = registry.named(version, name);
  const possible = named.filter((item) => !isOther(item, version));
  const certain = possible.filter((it) => same.includes(it));
  const item = meantBy(certain, name, at) ?? same[0] ?? meantBy(possible, name, at) ?? enter(version, registry);
  const isTaken = named.some((other) => other !== item && !same.includes(other));
  if (isTaken && !named.includes(item)) item.namesake = true;
  learn(item, version, registry);
  return [item, ...same.filter((other) => other !== item && other.at < at)];
}

/** Once an item has moved, what it was called before stays among its keys. */
export function keepNames(version: Version, { signal: before }: StoredVersion): Version {
  const { signal } = version;
  if (!signal.name && !before.name) return version;
  const keys = uniq([...(signal.keys ?? []), ...(before.keys ?? []), before.name ?? signal.id]).filter(
    (key) => key !== signal.id && key !== signal.name,
  );
  return keys.length > 0 ? { ...version, signal: { ...signal, keys } } : version;
}
