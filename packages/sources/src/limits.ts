const MB = 1024 * 1024;

/** docs/files.md states each of these. */
export const limits = {
  partRecords: 250,
  partBytes: 4 * MB,
  /** One record, or one file of a format that cannot be cut. */
  recordBytes: 48 * MB,
  jsonDepth: 100,
  /** The parsers of HTML and of calendar lines slow down with the square of these. */
  htmlTags: 30_000,
  calendarParameters: 5000,
  zipDepth: 3,
  zipFiles: 200_000,
  /** What one upload may unzip to. A zip on disk is streamed, and has no such limit. */
  uploadUnzippedBytes: 512 * MB,
  /** A zip inside an uploaded one is held whole. */
  uploadZipBytes: 64 * MB,
  /** Short enough for a Postgres index at three bytes a character. */
  idChars: 400,
  titleChars: 1000,
  urlChars: 2000,
  bodyChars: 8 * MB,
  listItems: 1000,
  dateListItems: 10_000,
  warnings: 20,
};

export function inMegabytes(bytes: number): string {
  return `${Math.round(bytes / MB)} MB`;
}
