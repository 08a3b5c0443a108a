import { crc32 } from "node:zlib";

/** One project whole, and a stretch each of four others. */
const HELD_OUT =
  /^labels\/(?:notes-conda-\d+|notes-jenkins-20|notes-rust-15|chat-dspace-(?:5000|11000)|mail-twisted-(?:150|1450))$/;

/** Whether a batch, a meeting's team or a row is kept from training. Of those not named above, one in `every` is. */
export function isHeldOut(name: string, every = 9): boolean {
  return name.startsWith("labels/") ? HELD_OUT.test(name) : crc32(name) % every === 0;
}
