import { Upload } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Empty } from "../kit/layout.tsx";
import { complain } from "../kit/toasts.tsx";
import { runFiles } from "./upload.ts";

function takeDrop({ items, files }: DataTransfer): void {
  if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
    complain('That is a folder. Drop its files or a zip of it, or use "muster run".');
  } else runFiles([...files]);
}

/** The whole window takes files. */
export function DropZone(): ReactNode {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover" || event.relatedTarget !== null);
      if (event.type === "drop") takeDrop(event.dataTransfer);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag, listening);
    return () => listening.abort();
  }, []);
  if (!isOver) return null;
  return (
    <div className="drop-zone">
      <Empty icon={Upload} title="Drop to triage">
        <p>Mail and direct messages stay private to you.</p>
      </Empty>
    </div>
  );
}
