import { readDelivery } from "@muster/connectors";
import { type Part, splitBytes } from "./index.ts";

export const ZONE = "Europe/Berlin";

/** Reads parts as a run does, and gathers what they give. */
export async function readParts(parts: AsyncIterable<Part>) {
  const readings = [];
  const seen: Part[] = [];
  for await (const part of parts) {
    seen.push(part);
    readings.push(await readDelivery(part, { zone: ZONE }));
  }
  return {
    parts: seen,
    signals: readings.flatMap(({ signals }) => signals.map(({ signal }) => signal)),
    raws: readings.flatMap(({ signals }) => signals.map(({ raw }) => raw && Buffer.from(raw).toString())),
    members: readings.flatMap(({ members }) => members),
    rejects: readings.flatMap(({ rejects }) =>
      rejects.map((one) => ({ ...one, raw: Buffer.from(one.raw).toString() })),
    ),
    warnings: readings.flatMap(({ warnings }) => warnings),
  };
}

export function readFile(content: string | Uint8Array, name = "file") {
  return readParts(splitBytes(name, Buffer.from(content)));
}

/** The signals in a JSON value, none of whose records may be rejected. */
export async function signalsOf(value: unknown) {
  const { signals, rejects } = await readFile(JSON.stringify(value));
  if (rejects.length > 0) throw new Error(rejects[0]?.cause);
  return signals;
}
