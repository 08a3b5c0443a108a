import { factorNames, type TeamSettings } from "@muster/schema";
import { type Command, InvalidArgumentError } from "commander";
import { api } from "../api.ts";
import { define } from "../define.ts";
import { collect } from "../options.ts";
import { output } from "../print/output.ts";
import { table } from "../print/table.ts";
import { DAYS, HOURS, hoursFrom, hoursInWords, teamHours } from "./working-hours.ts";

type Weights = TeamSettings["weights"];

function collectWeight(pair: string, earlier: Weights = {}): Weights {
  const [name, weight] = pair.split("=");
  const factor = factorNames.find((known) => known === name);
  if (factor && weight && Number.isFinite(Number(weight))) return { ...earlier, [factor]: Number(weight) };
  throw new InvalidArgumentError(`It must be like deadline=0.2, with one of ${factorNames.join(", ")}.`);
}

function renderSettings({ zone, hours, weights, key_customers, triage_owner }: TeamSettings): string {
  const pairs = Object.entries(weights).map((pair) => pair.join("="));
  const rows = {
    Zone: zone,
    Hours: hoursInWords(hours),
    Weights: pairs.join(", ") || "the defaults",
    "Key customers": key_customers.join(", ") || "none",
    "Triage owner": triage_owner ?? "the first person",
  };
  return table(Object.entries(rows), [
    { heading: "", cell: ([name]) => name, style: () => "dim" },
    { heading: "", cell: ([, value]) => value, fills: true },
  ]);
}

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
    .option("--weight <factor=weight>", "the weights that differ from the default; repeat it for each", collectWeight)
    .option("--triage-owner <name>", "who gets live incidents that nobody owns")
    .action(async (options, command) => {
      const { zone, keyCustomer: key_customers, triageOwner: triage_owner, weight: weights } = options;
      const edit = { zone, key_customers, triage_owner, weights, hours: await hoursFrom(options, teamHours) };
      const isEdit = Object.values(edit).some(Boolean);
      await output(command, await (isEdit ? api("settings_edit", edit) : api("settings_show", {})), renderSettings);
    });
}
