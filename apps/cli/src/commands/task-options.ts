import type { Input } from "@muster/schema/operations/index";
import { statuses, taskKinds, taskTypes, urgencies } from "@muster/schema/vocabulary";
import { type Command, InvalidArgumentError, type OptionValues } from "commander";
import { choice, collect, orNone, TIME } from "../options.ts";

function minutes(text: string): number | "none" {
  if (text === "none") return text;
  const [whole, hours = "0", rest = "0"] = /^(?:(\d+(?:\.\d+)?)h)?(?:(\d+)m?)?$/.exec(text) ?? [];
  if (!whole) throw new InvalidArgumentError("It must be minutes, or a span such as 45m, 2h or 1h30m.");
  return Math.round(Number(hours) * 60 + Number(rest));
}

/** The options that `add` and `edit` share. */
export function withFieldOptions(command: Command): Command {
  return command
    .option("--description <text>", "the details")
    .addOption(choice("status", "its status", statuses))
    .addOption(choice("urgency", "how urgent it is", urgencies))
    .addOption(choice("type", "what sort of work it is", taskTypes))
    .addOption(choice("kind", "a ship ends in a pull request, a scout in a report", taskKinds))
    .option("--assignee <name>", 'a name, "me" or "none"')
    .option("--due <date>", `${TIME}; or "none"`)
    .option("--estimate <span>", 'such as 45m or 2h, or "none"', minutes)
    .option("--label <label>", "add a label; repeat it for each", collect)
    .option("--skill <skill>", 'a skill that it needs; repeat it for each, or say "none"', collect);
}

export function fieldsFrom(options: OptionValues): Omit<Input<"task_edit_many">, "ids"> {
  const { description, status, urgency, type, kind, assignee, due, estimate, skill } = options;
  return {
    description,
    status,
    urgency,
    type,
    kind,
    assignee: orNone(assignee),
    due: orNone(due),
    estimate_minutes: orNone(estimate),
    skills: skill?.filter(orNone),
  };
}
