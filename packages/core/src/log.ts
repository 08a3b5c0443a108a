import { destination, type Logger, pino, stdSerializers } from "pino";

export type Log = Logger;

export function createLog(level: string): Log {
  const err = (error: Error): object => {
    // A driver's error may carry a query's values or a URL with its password.
    const { type, message, stack, code } = stdSerializers.err(error);
    return { type, message, stack, code };
  };
  return pino({ level, serializers: { err } }, destination({ dest: 2, sync: true }));
}
