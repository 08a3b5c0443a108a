import { crc32 } from "node:zlib";

/** Stretches of five real projects, and three whole teams whose days are told at length. */
const HELD_OUT =
  /\/(?:notes-conda-45|notes-jenkins-20|notes-rust-15|chat-dspace-(?:5000|11000)|mail-twisted-(?:150|1450)|shift-(?:adserver|pensionfund|examboard))$/;

/** Whether a batch, a meeting's team or a row is kept from training. Of those not named above, one in `every` is. */
export function isHeldOut(name: string, every = 9): boolean {
  return HELD_OUT.test(name) || (!name.startsWith("labels/") && crc32(name) % every === 0);
}
