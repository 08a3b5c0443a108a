import { hash } from "node:crypto";
import type { Signal } from "@muster/schema";
import { uniq } from "es-toolkit";

const LONGEST_NAME = 160;
const FORGE_URL = /^(.+?)(?:\/-)?\/(issues|pulls?|merge_requests)\/(\d+)(?:[/?#]|$)/;
const TRACKER_URL = /\/(?:browse|issues?)\/([a-z][a-z\d]*-\d+)(?:[/?#]|$)/;
const NUMBERED = /^(.*)([#!]\d+)$/;
const TASK_KEY = /^mu-([1-9]\d{0,8})$/;

export function digest(text: string): string {
  return hash("sha1", text, "base64url");
}

/** One spelling for each way to write an id, key or URL: a link to a pull request's files becomes `host/repo#12`. */
export function canonicalName(written: string): string {
  const name = written.trim().toLowerCase();
  const short = name.length > 10 * LONGEST_NAME || !name.startsWith("http") ? name : nameInUrl(name);
  return short.length > LONGEST_NAME ? digest(short) : short;
}

function nameInUrl(url: string): string {
  const address = url.replace(/^https?:\/\/(?:www\.)?|\/$/g, "");
  const forge = FORGE_URL.exec(address);
  if (forge) return `${forge[1]}${forge[2] === "merge_requests" ? "!" : "#"}${forge[3]}`;
  return TRACKER_URL.exec(address)?.[1] ?? address;
}

/** Its present name comes first. */
export function namesOf({ id, name = id, url, keys = [] }: Signal): string[] {
  return uniq([name, id, ...keys, ...(url ? [url] : [])].map(canonicalName));
}

/** The part that every spelling of a name shares, and by which it is indexed: `#12` for `shop/cart#12`. */
export function tailOf(name: string): string {
  return NUMBERED.exec(name)?.[2] ?? name;
}

export function isBareNumber(name: string): boolean {
  return /^[#!]\d+$/.test(name);
}

/** The repository that numbers an item, or "" if it has none. */
export function repositoryOf(names: string[]): string {
  return names.map((name) => NUMBERED.exec(name)?.[1]).find(Boolean) ?? "";
}

/** Either name may leave out the start of the other, as `cart#12` does of `example.com/shop/cart#12`. */
export function answersTo(names: string[], reference: string): boolean {
  return names.some((name) => {
    if (name === reference) return true;
    if (isBareNumber(name) || tailOf(name) === name) return false;
    if (isBareNumber(reference)) return name.endsWith(reference);
    return name.endsWith(`/${reference}`) || (name.includes("/") && reference.endsWith(`/${name}`));
  });
}

export function taskNumberIn(name: string): number | undefined {
  const digits = TASK_KEY.exec(name)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
