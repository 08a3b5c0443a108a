import { type Delivery, MusterError, type Reading } from "@muster/schema";
import { formatOf } from "./formats.ts";
import { decode, Intake } from "./intake.ts";
import { inMegabytes, limits } from "./limits.ts";

const UNKNOWN = `This is no format that Muster reads: JSON, CSV, mail, a calendar, a transcript, or notes as text.`;

/** Reads a file, a part of one or a webhook's body. Bad input never throws: it comes back as rejects. */
export async function readDelivery(delivery: Delivery, context: { zone: string }): Promise<Reading> {
  const intake = new Intake(delivery, context.zone);
  try {
    await readInto(intake);
  } catch (error) {
    intake.reject(intake.whole, error);
  }
  return intake.reading;
}

async function readInto(intake: Intake): Promise<void> {
  const { bytes } = intake.delivery;
  const { refused, format: hinted } = intake.hints;
  if (refused) throw new MusterError("invalid", refused);
  if (bytes.length > limits.recordBytes + limits.partBytes) {
    throw new MusterError("too_large", `It is larger than ${inMegabytes(limits.recordBytes)}. Send it in parts.`);
  }
  const format = formatOf(intake.delivery.name, bytes, hinted);
  if (format) return (await format.load()).read(intake);
  if (decode(bytes).trim()) throw new MusterError("invalid", UNKNOWN);
  intake.warn("The file is empty.");
}
