import { statfsSync } from "node:fs";
import { MusterError } from "@muster/schema/errors";

/** Gives the megabytes that are free on the folder's disk, if there are enough. */
export function requireRoom(folder: string, megabytes: number): number {
  const { bavail, bsize } = statfsSync(folder);
  const free = Math.floor((bavail * bsize) / 1e6);
  if (free >= megabytes) return free;
  throw new MusterError("unavailable", `Only ${free} MB are free in ${folder}. Make room on that disk.`);
}
