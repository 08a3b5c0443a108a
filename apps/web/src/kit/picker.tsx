import { useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { Key } from "./button.tsx";
import type { Command } from "./commands.ts";
import { closeDialog, showDialog, takeFocus } from "./dialog.tsx";

export interface Choice extends Command {
  icon?: ReactNode;
  hint?: string;
}

interface PickerProps {
  title: string;
  /** Narrowed down by what is typed. */
  choices?: Choice[] | (() => Promise<Choice[]>);
  /** Further choices that come of what is typed. */
  more?(text: string): Choice[] | Promise<Choice[]>;
}

export function choose(props: PickerProps): void {
  showDialog(props.title, <Picker {...props} />);
}

function showInView(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: "nearest" });
}

function pick(choice: Choice | undefined): void {
  if (!choice) return;
  closeDialog();
  choice.run();
}

function Picker({ title, choices = [], more }: PickerProps): ReactNode {
  const id = useId();
  const [text, setText] = useState("");
  const [place, setPlace] = useState(0);
  const [isEntered, setEntered] = useState(false);
  const typed = text.trim();
  const found = useQuery({
    queryKey: ["picker", id, typed],
    queryFn: async () => (typed && (await more?.(typed))) || [],
  });
  const given = useQuery({
    queryKey: ["picker", id],
    queryFn: async () => (Array.isArray(choices) ? choices : choices()),
  });
  const all = Array.isArray(choices) ? choices : (given.data ?? []);
  const isPending = given.isPending || found.isPending;
  const words = typed.toLowerCase().split(/\s+/);
  const matching = all.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
  const shown = [...matching, ...(found.data ?? [])];

  // Enter may come before the search has answered.
  useEffect(() => {
    if (!isEntered || (isPending && !shown[place])) return;
    setEntered(false);
    pick(shown[place]);
  });

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: shown.length - 1, Enter: 0 }[event.key];
    if (step === undefined || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (event.key === "Enter") setEntered(true);
    else setPlace((place + step) % shown.length || 0);
  }

  return (
    <div className="picker">
      <input
        ref={takeFocus}
        role="combobox"
        aria-label={title}
        aria-expanded={shown.length > 0}
        aria-controls={id}
        aria-activedescendant={shown[place] && `${id}-${place}`}
        placeholder="Type to search…"
        value={text}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setText(target.value);
          setPlace(0);
        }}
      />
      <div id={id} role="listbox" aria-label={title} hidden={!shown.length}>
        {shown.map((choice, index) => (
          <button
            key={`${choice.label} ${choice.hint}`}
            id={`${id}-${index}`}
            ref={index === place ? showInView : undefined}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === place}
            onPointerMove={() => setPlace(index)}
            onClick={() => pick(choice)}
          >
            {choice.icon}
            <span className="fill">{choice.label}</span>
            <span className="muted">{choice.hint}</span>
            <Key name={choice.keys?.[0]} />
          </button>
        ))}
      </div>
      {typed && !shown.length && !isPending && (
        <p className="muted">{(given.error ?? found.error)?.message ?? "Nothing matches."}</p>
      )}
    </div>
  );
}
