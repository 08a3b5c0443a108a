import { type DestinationStream, destination, type Logger, pino, stdSerializers } from "pino";

export type Log = Logger;

const STANDARD_ERROR = { dest: 2, sync: true };

export function createLog(level: string): Log {
  const err = (error: Error): object => {
    // A driver's error may carry a query's values or a URL with its password.
    const { type, message, stack, code } = stdSerializers.err(error);
    return { type, message, stack, code };
  };
  return pino({ level, serializers: { err } }, standardErrorOrNowhere());
}

/** A line that cannot be written, as on a full disk, is dropped. It must not fail the work that it tells of. */
function standardErrorOrNowhere(): DestinationStream {
  let stream: DestinationStream | undefined = destination(STANDARD_ERROR);
  return {
    write(line: string): void {
      // A stream that failed would hoard its lines, and may have left half of one.
      const text = stream ? line : `\n${line}`;
      try {
        stream ??= destination(STANDARD_ERROR);
        stream.write(text);
      } catch {
        stream = undefined;
      }
    },
  };
}
