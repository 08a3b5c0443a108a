import { createHash } from "node:crypto";
import { lstatSync, readlinkSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { MusterError } from "@muster/schema/errors";
import { stackPath } from "./layout.ts";

/** A socket's whole path has about 100 bytes, and Postgres and its clients split paths at commas and colons. */
const FIT_FOR_SOCKETS = /^[\w ./@-]{1,75}$/;

/**
 * The name by which servers and clients find the stack's folder: its own if that will do, else a short link to it.
 * Either way the sockets lie in the private folder.
 */
export function socketFolder(home: string): string {
  const folder = realpathSync(stackPath(home));
  if (FIT_FOR_SOCKETS.test(folder)) return folder;
  const link = linkTo(folder);
  if (!lstatSync(link, { throwIfNoEntry: false })) symlinkSync(folder, link);
  if (isOurs(link, folder)) return link;
  throw new MusterError("conflict", `${link} is in the way of Muster's sockets. Remove it, or shorten MUSTER_HOME.`);
}

export function removeSocketLink(home: string): void {
  const folder = realpathSync(stackPath(home));
  const link = linkTo(folder);
  if (isOurs(link, folder)) rmSync(link);
}

// Not TMPDIR: it can be long, and differs between one user's shells.
function linkTo(folder: string): string {
  return `/tmp/muster-${createHash("sha256").update(folder).digest("hex").slice(0, 16)}`;
}

function isOurs(link: string, folder: string): boolean {
  const entry = lstatSync(link, { throwIfNoEntry: false });
  return entry?.isSymbolicLink() === true && entry.uid === process.getuid?.() && readlinkSync(link) === folder;
}
