import type { Command } from "commander";
import { api } from "../api.ts";
import { define } from "../define.ts";
import { collect } from "../options.ts";
import { output } from "../print/output.ts";
import { inert } from "../print/text.ts";
import { DAYS, HOURS, hoursFrom, teamHours } from "./working-hours.ts";

export function addSettingsCommand(program: Command): void {
  define(
    program,
    "settings",
    "show or change the team's settings",
    'muster settings --key-customer "Initech" --weight deadline=0.2',
  )
    .option("--zone <zone>", "the team's time zone")
    .option(...HOURS)
    .option(...DAYS)
    .option("--key-customer <name>", "the key customers; repeat it for each", collect)
    .option("--weight <factor=weight>", "the weights that differ from the default; repeat it for each", collect)
    .option("--triage-owner <name>", "who gets live incidents that nobody owns")
    .action(async (options, command) => {
      const pairs: string[][] | undefined = options.weight?.map((pair: string) => pair.split("="));
      const edit = {
        zone: options.zone,
        key_customers: options.keyCustomer,
        triage_owner: options.triageOwner,
        hours: await hoursFrom(options, teamHours),
        weights: pairs && Object.fromEntries(pairs.map(([factor, weight]) => [factor, Number(weight)])),
      };
      const settings = await (Object.values(edit).some(Boolean)
        ? api("settings_edit", edit)
        : api("settings_show", {}));
      await output(command, settings, () =>
        Object.entries(settings)
          .map(([name, value]) => inert(`${name}: ${JSON.stringify(value)}`))
          .join("\n"),
      );
    });
}
