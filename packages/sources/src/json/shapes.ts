import { taskpilotPeople } from "../taskpilot/people.ts";
import { taskpilotTalk } from "../taskpilot/talk.ts";
import { taskpilotWork } from "../taskpilot/work.ts";
import type { Shape } from "./shape.ts";

/** The first that recognises a record reads it. */
export const shapes: Shape[] = [...taskpilotWork, ...taskpilotTalk, taskpilotPeople];
