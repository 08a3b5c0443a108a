import { MusterError } from "@muster/schema/errors";
import type { Command } from "commander";
import { underWarnings } from "../answers.ts";
import { api } from "../api.ts";
import { define } from "../define.ts";
import { wholeNumber } from "../options.ts";
import { output, wantsJson } from "../print/output.ts";
import { renderPlan } from "../print/plans.ts";
import { sections } from "../print/table.ts";

export function addPlanCommands(program: Command): void {
  const plan = define(program, "plan", "show a day's plan", "muster plan --member mina --date 2027-01-05")
    .option("--date <date>", "such as friday; by default today, or after hours the next working day")
    .option("--member <name>", "another member's plan")
    .option("--week", "the working days of a week from that date")
    .option("--ics", "print it as a calendar file")
    .action(async ({ date, member, week, ics }, command) => {
      const result = await api(week ? "plan_week" : "plan_show", { date, member });
      const days = "days" in result ? result.days : [result];
      if (!ics)
        return output(
          command,
          result,
          underWarnings(() => sections(...days.map(renderPlan))),
        );
      const [{ planToIcs }, { now }] = await Promise.all([import("@muster/agents/plan/ics"), api("member_me", {})]);
      const calendar = days[0] ? planToIcs({ ...days[0], slots: days.flatMap(({ slots }) => slots) }, now) : "";
      if (wantsJson(command)) await output(command, { ics: calendar }, () => "");
      else process.stdout.write(calendar);
    });

  define(plan, "pin <id> <time>", "fix a task's block at a time of day", "muster plan pin MU-7 14:00 --minutes 90")
    .option("--minutes <count>", "the block's length", wholeNumber)
    .action(async (task_id, time: string, { minutes }, command) => {
      if (!/^([01]?\d|2[0-3]):[0-5]\d$/.test(time))
        throw new MusterError("invalid", `"${time}" is not a time of day such as 14:00.`);
      const { date, zone } = await api("plan_show", { date: plan.opts().date });
      const { atWallTime } = await import("@muster/schema/time");
      const start = atWallTime(`${date}T${time.padStart(5, "0")}`, zone);
      await output(command, await api("plan_pin", { date, task_id, start, minutes }), renderPlan);
    });

  define(plan, "unpin <id>", "let the planner move a task's block again", "muster plan unpin MU-7").action(
    async (task_id, _, command) =>
      output(command, await api("plan_unpin", { date: plan.opts().date, task_id }), renderPlan),
  );
}
