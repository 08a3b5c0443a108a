import { useMemo } from "react";
import { createShared } from "../kit/shared.ts";

/** In the fragment, as `#/queue?urgency=high&task=MU-7`: the paths are the API's, and a search reaches no log. */
export interface Route {
  view: string;
  params: Record<string, string | undefined>;
}

const fragment = createShared(location.hash);
addEventListener("hashchange", () => fragment.set(location.hash));

function parse(hash: string): Route {
  const [, view = "today", query] = /^#\/(\w+)(?:\?(.*))?$/s.exec(hash) ?? [];
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

export function useRoute(): Route {
  const hash = fragment.use();
  return useMemo(() => parse(hash), [hash]);
}

export function hrefOf(view: string, params: Route["params"] = {}): string {
  const given = Object.entries(params).filter((param): param is [string, string] => Boolean(param[1]));
  return `#/${view}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

/** This view, with some of its parameters changed. */
export function hrefWith(changes: Route["params"]): string {
  const { view, params } = parse(location.hash);
  return hrefOf(view, { ...params, ...changes });
}

/** With `replace`, Back skips this step. */
export function go(href: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", href);
  fragment.set(location.hash);
}

export function openTask(id: string | undefined): void {
  go(hrefWith({ task: id }));
}

/** An open panel shows the task that the cursor has moved to. */
export function followWithPanel(id?: string | null): void {
  if (id && parse(location.hash).params.task) go(hrefWith({ task: id }), { replace: true });
}
