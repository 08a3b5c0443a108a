import { uniqBy } from "es-toolkit";
import { useEffect, useLayoutEffect, useRef } from "react";
import { isDialogOpen } from "./dialog.tsx";

export interface Command {
  label: string;
  /** As `KeyboardEvent.key` has them. The first is the one that is shown. */
  keys?: string[];
  /** It only moves about, so it repeats while its key is held, and the palette leaves it out. */
  moves?: boolean;
  run(): unknown;
}

/** What a key can act on. Only the first that is on screen counts, so that no key reaches a task behind it. */
const subjects = ["selection", "panel", "row"] as const;
type Layer = (typeof subjects)[number] | "view" | "page";

export type Offered = (Command | false | undefined)[];

const registered = new Set<{ layer: Layer; commands: { current: Offered } }>();

/** Offers commands to the keyboard, the palette and the list of keys, for as long as the component is shown. */
export function useCommands(layer: Layer, offered: Offered): void {
  const commands = useRef(offered);
  useLayoutEffect(() => {
    commands.current = offered;
  });
  useLayoutEffect(() => {
    const entry = { layer, commands };
    registered.add(entry);
    return () => void registered.delete(entry);
  }, [layer]);
}

export function currentCommands(): Command[] {
  const subject = subjects.find((layer) => [...registered].some((entry) => entry.layer === layer));
  const all = [subject, "view", "page"]
    .flatMap((layer) => [...registered].filter((entry) => entry.layer === layer))
    .flatMap(({ commands }) => commands.current.filter((command) => typeof command === "object"));
  return uniqBy(all, ({ keys, label }) => keys?.[0] ?? label);
}

function isForTheElement({ target, key }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (target.matches("input:not([type=checkbox]), textarea, select")) return true;
  return key === "Enter" && target.matches("a, button, summary");
}

function onKey(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.isComposing || event.altKey || isDialogOpen()) return;
  const isChord = event.ctrlKey || event.metaKey;
  if (!isChord && isForTheElement(event)) {
    if (event.key === "Escape") (event.target as HTMLElement).blur();
    return;
  }
  const key = isChord ? `Mod+${event.key}` : event.key;
  const command = currentCommands().find(({ keys }) => keys?.includes(key));
  if (!command || (event.repeat && !command.moves)) return;
  event.preventDefault();
  command.run();
}

export function useKeyboard(): void {
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
