import { useSyncExternalStore } from "react";

export interface Shared<Value> {
  get(): Value;
  set(value: Value): void;
  use(): Value;
}

/** A value that any code can set, and that components follow. */
export function createShared<Value>(initial: Value): Shared<Value> {
  let current = initial;
  const listeners = new Set<() => void>();
  const get = (): Value => current;
  const subscribe = (listener: () => void): (() => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  return {
    get,
    set(value) {
      current = value;
      for (const listener of listeners) listener();
    },
    use: function useShared() {
      return useSyncExternalStore(subscribe, get);
    },
  };
}
