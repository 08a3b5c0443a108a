import { MINUTE, MusterError } from "@muster/schema";
import { createClient } from "@muster/schema/client";
import type { Input, OperationName, Output } from "@muster/schema/operations/index";
import { keepPreviousData, QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query";

export const server = { url: location.origin };
export const api = createClient(server);

export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      // The journal says when something has changed. The interval is for what only the clock changes.
      staleTime: MINUTE,
      refetchInterval: MINUTE,
      // The browser may be offline while a server on this machine still answers.
      networkMode: "always",
      retry: (failures, error) => failures < 2 && hasCode(error, "unavailable"),
    },
  },
});

export function hasCode(error: unknown, code: MusterError["code"]): boolean {
  return error instanceof MusterError && error.code === code;
}

export function queryOf<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
): { queryKey: unknown[]; queryFn(): Promise<Output<Name>> } {
  return { queryKey: [name, input], queryFn: () => api(name, input) };
}

interface ReadOptions {
  enabled?: boolean;
  /** Shows the answer to the last input until this one's has come. */
  steady?: boolean;
  /** Milliseconds between reads, for what changes with no event. */
  every?: number;
}

export function useRead<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  { enabled = true, steady, every = MINUTE }: ReadOptions = {},
): UseQueryResult<Output<Name>> {
  return useQuery<Output<Name>>({
    ...queryOf(name, input),
    enabled,
    refetchInterval: every,
    placeholderData: steady ? keepPreviousData : undefined,
  });
}

/** From the cache, if that is current. */
export function read<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  return queries.fetchQuery(queryOf(name, input));
}

/** Reads ahead what the next key will most likely show. */
export function prefetch<Name extends OperationName>(name: Name, input: Input<Name>): void {
  queries.prefetchQuery(queryOf(name, input));
}

/** Reads again what is on screen. The rest is read when it is next shown. */
export function refresh(): Promise<void> {
  return queries.invalidateQueries();
}
