import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import { may } from "../api/session.ts";
import { write } from "../api/write.ts";
import { Button } from "../kit/button.tsx";
import { useCommands } from "../kit/commands.ts";
import { go, hrefWith } from "../shell/route.ts";
import { ask } from "./conversation.ts";

export function Composer(): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState("");
  const focus = (): void => field.current?.focus();
  useCommands("view", [{ label: "Write a question", keys: ["Enter", "/"], run: focus }]);

  function chat(): void {
    focus();
    if (!text.trim()) return;
    setText("");
    go(hrefWith({ report: undefined }));
    ask(text);
  }

  async function research(): Promise<void> {
    focus();
    const report = text.trim() && (await write("research_start", { question: text }));
    if (!report) return;
    setText("");
    go(hrefWith({ report: report.id }));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if ((event.ctrlKey || event.metaKey) && may("research_start")) research();
    else chat();
  }

  return (
    <div className="composer">
      <textarea
        ref={field}
        aria-label="Question"
        placeholder="Ask, or say “add a P1: …”"
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={onKeyDown}
      />
      {may("research_start") && <Button onClick={research}>Research</Button>}
      <Button tone="primary" onClick={chat}>
        Ask
      </Button>
    </div>
  );
}
