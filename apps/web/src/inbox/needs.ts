import { CircleCheck, CircleHelp, Copy, type LucideIcon, ShieldQuestionMark, TriangleAlert } from "lucide-react";
import type { Colour } from "../kit/marks.tsx";
import type { Decision } from "./decisions.ts";

interface Wording {
  name: string;
  question: string;
  icon: LucideIcon;
  colour: Colour;
}

export const wordings: Record<Decision["need"], Wording> = {
  approval: { name: "Approval", question: "May this be done?", icon: ShieldQuestionMark, colour: "blue" },
  escalated: {
    name: "Escalated",
    question: "It keeps failing. Who should take it?",
    icon: TriangleAlert,
    colour: "red",
  },
  probably_done: { name: "Probably done", question: "Is this finished?", icon: CircleCheck, colour: "green" },
  duplicate: { name: "Possible duplicate", question: "Are these the same?", icon: Copy, colour: "amber" },
  triage: { name: "Unsure", question: "Is this a task?", icon: CircleHelp, colour: "amber" },
};
