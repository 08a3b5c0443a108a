import type { TaskSummary } from "@muster/schema";
import type { Page } from "@muster/schema/operations/contract";
import type { Input } from "@muster/schema/operations/index";
import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { uniqBy } from "es-toolkit";
import { useState } from "react";
import { api } from "../api/read.ts";

const PAGE = 100;
const ROWS_KEPT_ABOVE = 25;

export type Filters = Omit<Input<"task_list">, "limit" | "cursor"> & { q?: string };

export interface TaskWindow {
  /** Names the filters that it was read with. */
  list: string;
  /** The place of its first task in the whole list. */
  offset: number;
  tasks: TaskSummary[];
  /** How long the list is, as far as it has been followed. */
  known: number;
  hasMore: boolean;
}

function readPage({ q, ...filters }: Filters, cursor: string | undefined): Promise<Page<TaskSummary>> {
  const paging = { limit: PAGE, cursor };
  return q ? api("task_search", { q, ...paging }) : api("task_list", { ...filters, ...paging });
}

/** Reads a page and the next, and notes in `cursors` where each page that follows begins. */
async function readWindow(filters: Filters, cursors: (string | undefined)[], wanted: number): Promise<TaskWindow> {
  const first = Math.min(wanted, cursors.length - 1);
  const offset = first * PAGE;
  const tasks: TaskSummary[] = [];
  for (const page of [first, first + 1]) {
    const { items, next_cursor } = await readPage(filters, cursors[page]);
    tasks.push(...items);
    if (next_cursor) cursors[page + 1] = next_cursor;
    else {
      cursors.length = page + 1;
      break;
    }
  }
  // The list may have shrunk to end above this window.
  if (!tasks.length && first > 0) return readWindow(filters, cursors, first - 1);
  const hasMore = cursors.length > first + 2;
  const distinct = uniqBy(tasks, ({ id }) => id);
  const known = hasMore ? (cursors.length - 1) * PAGE : offset + distinct.length;
  return { list: JSON.stringify(filters), offset, tasks: distinct, hasMore, known };
}

export function pageAround(firstInView: number): number {
  return Math.floor(Math.max(0, firstInView - ROWS_KEPT_ABOVE) / PAGE);
}

/**
 * Holds only a page and the next, so that memory and the cost of a live update are the same
 * however far one has scrolled. Of the rest it keeps a cursor a page.
 */
export function useTaskWindow(filters: Filters, page: number): UseQueryResult<TaskWindow> {
  const [cursorsByFilters] = useState(() => new Map<string, (string | undefined)[]>());
  return useQuery({
    queryKey: ["task window", filters, page],
    queryFn() {
      const key = JSON.stringify(filters);
      const cursors = cursorsByFilters.get(key) ?? [undefined];
      cursorsByFilters.set(key, cursors);
      return readWindow(filters, cursors, page);
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}
