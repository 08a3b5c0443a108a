import { z } from "zod";

/**
 * An export travels as one stream of JSON lines. A line that is a string names a file, and the lines after it are that
 * file's. The manifest comes last out of a store, and goes first into one.
 */
export const EXPORT_TYPE = "application/x-ndjson";
export const EXPORT_FORMAT = 1;
export const MANIFEST_FILE = "muster-export.json";

export const exportFileName = z.string().regex(/^[a-z_]+\.jsonl$/);

export const manifest = z.object({
  format: z.int(),
  /** Only then can it be restored. */
  all: z.boolean(),
  /** In the order in which they are restored. */
  files: z.record(exportFileName, z.object({ rows: z.int(), sha256: z.string() })),
  /** The next value of each `table.column` that numbers itself. */
  sequences: z.record(z.string(), z.int().min(1)),
});
export type Manifest = z.infer<typeof manifest>;

export interface Restored {
  rows: number;
  tasks: number;
  /** Whose the store's tokens are now. */
  member: string;
  /** What needs a secret that the backup does not have. */
  warnings: string[];
}

export function startOfFile(name: string): string {
  return `${JSON.stringify(name)}\n`;
}

export function fileStartedBy(line: string): string | undefined {
  return /^"([\w.-]+)"$/.exec(line)?.[1];
}
