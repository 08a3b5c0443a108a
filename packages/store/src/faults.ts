import { MusterError, messageOf } from "@muster/schema/errors";

function codeOf(error: unknown): string {
  return String((error as { code?: unknown } | null)?.code);
}

// Postgres's classes for lost connections, lack of resources, shutdowns and failed I/O, then the driver's and Node's.
const OUTAGE =
  /^(?:08|53|57P|58|25P03|25006|CONNECT|QUEUE_TIMEOUT|ECONN|ENOENT|ENOTFOUND|EAI_AGAIN|EPIPE|ETIMEDOUT|E(?:HOST|NET)UNREACH)/;

/** The database is at fault and the work is not, so the work is worth doing again later. */
export function isOutage(error: unknown): boolean {
  // Postgres calls fatal whatever ends a session, or keeps one from starting.
  const severity = (error as { severity?: unknown } | null)?.severity;
  return OUTAGE.test(codeOf(error)) || severity === "FATAL" || severity === "PANIC";
}

export function isDatabaseFull(error: unknown): boolean {
  return codeOf(error) === "53100";
}

/** An outage for want of disk, memory or connections, in which small statements may still get through. */
export function isShortage(error: unknown): boolean {
  return /^(?:53|QUEUE_TIMEOUT)/.test(codeOf(error));
}

/** The transaction lost to another, and is worth running again at once. */
export function isDeadlock(error: unknown): boolean {
  return ["40001", "40P01"].includes(codeOf(error));
}

/** A value does not fit its column, or a row breaks a constraint. */
export function isBadData(error: unknown): boolean {
  return /^2[23]/.test(codeOf(error));
}

export function unreachable(server: string, variable: string, cause: unknown): MusterError {
  return new MusterError(
    "unavailable",
    `Cannot connect to ${server} (${messageOf(cause)}). Check ${variable}, and that the server runs.`,
  );
}

const DEADLOCK_RETRIES = 5;

/** Runs a whole transaction again if it deadlocks. */
export async function retryOnDeadlock<Result>(transaction: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await transaction();
    } catch (error) {
      if (!isDeadlock(error) || attempt > DEADLOCK_RETRIES) throw error;
    }
  }
}
