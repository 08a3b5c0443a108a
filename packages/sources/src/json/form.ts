import type { Intake } from "../intake.ts";
import { read as readJson } from "./read.ts";

/** GitHub and Gitea can send a webhook as a form, with the JSON in its `payload`. */
export function read(intake: Intake): void {
  readJson(intake, new URLSearchParams(intake.text()).get("payload") ?? "");
}
