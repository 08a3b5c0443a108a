import type { RunStatus } from "@muster/schema";
import { Ban, CircleCheck, CircleDashed, CircleX, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

const looks: Record<RunStatus, [LucideIcon, string]> = {
  queued: [CircleDashed, "muted"],
  running: [LoaderCircle, "blue spin"],
  completed: [CircleCheck, "green"],
  failed: [CircleX, "red"],
  cancelled: [Ban, "muted"],
};

export function RunIcon({ status }: { status: RunStatus }): ReactNode {
  const [Icon, className] = looks[status];
  return <Icon className={className} role="img" aria-label={status} />;
}
