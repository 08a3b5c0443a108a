import { Activity, Inbox, Layers, type LucideIcon, Settings, Sparkles, Sun, Users } from "lucide-react";
import { type ComponentType, lazy } from "react";
import { InboxView } from "../inbox/inbox-view.tsx";
import { QueueView } from "../queue/queue-view.tsx";
import { TodayView } from "../today/today-view.tsx";

interface ViewEntry {
  name: string;
  icon: LucideIcon;
  component: ComponentType;
}

/** Each one's key is its number. Those that are not in use all day are fetched when first shown. */
export const views: ViewEntry[] = [
  { name: "today", icon: Sun, component: TodayView },
  { name: "inbox", icon: Inbox, component: InboxView },
  { name: "queue", icon: Layers, component: QueueView },
  { name: "team", icon: Users, component: lazy(() => import("../team/team-view.tsx")) },
  { name: "ask", icon: Sparkles, component: lazy(() => import("../ask/ask-view.tsx")) },
  { name: "runs", icon: Activity, component: lazy(() => import("../runs/runs-view.tsx")) },
  { name: "settings", icon: Settings, component: lazy(() => import("../settings/settings-view.tsx")) },
];
