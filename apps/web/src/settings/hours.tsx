import { type TeamSettings, weekdays } from "@muster/schema";
import { uniq } from "es-toolkit";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { Check, type Entered, Field, SelectField } from "../kit/form.tsx";
import { SettingsForm } from "./settings-form.tsx";

function editOf({ text, all }: Entered): Partial<TeamSettings> {
  const hours = { start: text("start"), end: text("end"), days: all("days").map(Number) };
  return { zone: text("zone"), hours, triage_owner: text("triage_owner") || null };
}

export function Hours(): ReactNode {
  const members = useRead("member_list", {}).data?.items;
  if (!members) return null;
  const people = members.filter(({ kind }) => kind === "person").map(({ name }) => name);
  return (
    <SettingsForm
      title="Working hours"
      about="Days are planned within these, unless a member has hours of their own."
      editOf={editOf}
    >
      {({ zone, hours, triage_owner }) => (
        <>
          <div className="fields">
            <Field label="Start" name="start" type="time" defaultValue={hours.start} required />
            <Field label="End" name="end" type="time" defaultValue={hours.end} required />
            <SelectField
              label="Time zone"
              name="zone"
              defaultValue={zone}
              options={uniq([zone, "UTC", ...Intl.supportedValuesOf("timeZone")])}
            />
          </div>
          <fieldset className="cluster days" aria-label="Working days">
            {weekdays.map((day, place) => (
              <Check
                key={day}
                label={day.slice(0, 3)}
                name="days"
                value={place + 1}
                defaultChecked={hours.days.includes(place + 1)}
              />
            ))}
          </fieldset>
          <SelectField
            label="Who gets a live incident that nobody owns"
            name="triage_owner"
            defaultValue={triage_owner ?? ""}
            options={[["", "The first person"], ...people]}
          />
        </>
      )}
    </SettingsForm>
  );
}
