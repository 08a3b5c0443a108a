const MEBIBYTE = 2 ** 20;

export const BODY_LIMIT = 8 * MEBIBYTE;
/** For `POST /runs`. The CLI cuts larger input into parts. */
export const UPLOAD_LIMIT = 64 * MEBIBYTE;

export function tooLarge(limit: number): string {
  return `The request is larger than ${limit / MEBIBYTE} MiB. "muster run" takes files of any size.`;
}
