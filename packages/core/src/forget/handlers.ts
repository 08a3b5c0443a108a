import type { privacyOperations } from "@muster/schema/operations/privacy";
import type { Handlers } from "../operations/call.ts";
import { shareTask } from "../tasks/share.ts";
import { showTask } from "../tasks/view.ts";
import { forget } from "./forget.ts";

export const privacyHandlers: Handlers<typeof privacyOperations> = {
  task_share: async (call, { id }) => showTask(call, await shareTask(call, id)),
  forget,
};
