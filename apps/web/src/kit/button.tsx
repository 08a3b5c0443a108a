import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import type { Command } from "./commands.ts";

const modifier = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl ";

export function Key({ name, ...props }: ComponentProps<"kbd"> & { name?: string }): ReactNode {
  if (!name) return null;
  const shown = name.replace(/^[A-Z]$/, "⇧$&").replace(/(?<=^|\+)[a-z]$/, (letter) => letter.toUpperCase());
  return <kbd {...props}>{shown.replace("Mod+", modifier).replace("Escape", "Esc")}</kbd>;
}

type Tone = "primary" | "quiet" | "danger";

export function Button({ tone, ...props }: ComponentProps<"button"> & { tone?: Tone }): ReactNode {
  return <button type="button" className={`button ${tone ?? ""}`} {...props} />;
}

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  onClick(): unknown;
}

export function IconButton({ icon: Icon, label, onClick }: IconButtonProps): ReactNode {
  return (
    <button type="button" className="button quiet icon" aria-label={label} title={label} onClick={onClick}>
      <Icon />
    </button>
  );
}

export function CommandButton({ command, tone }: { command: Command; tone?: Tone }): ReactNode {
  const [key] = command.keys ?? [];
  return (
    <Button tone={tone} onClick={command.run} aria-keyshortcuts={key}>
      {command.label}
      <Key name={key} aria-hidden />
    </Button>
  );
}
