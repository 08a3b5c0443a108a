import { type FactorName, factorNames, type TeamSettings } from "@muster/schema";
import { pickBy, sumBy } from "es-toolkit";
import { type ReactNode, useState } from "react";
import { useRead } from "../api/read.ts";
import { Button } from "../kit/button.tsx";
import { TextField } from "../kit/form.tsx";
import { inWords } from "../kit/words.ts";
import { SettingsForm } from "./settings-form.tsx";

type Weights = Record<FactorName, number>;

function WeightSliders({ usual, chosen }: { usual: Weights; chosen: TeamSettings["weights"] }): ReactNode {
  const [weights, setWeights] = useState({ ...usual, ...chosen });
  const total = sumBy(factorNames, (name) => weights[name]) || 1;
  return (
    <>
      {factorNames.map((name) => (
        <label key={name} className="weight">
          {inWords(name)}
          <input
            type="range"
            name={name}
            min={0}
            max={1}
            step={0.01}
            value={weights[name]}
            onChange={({ target }) => setWeights({ ...weights, [name]: target.valueAsNumber })}
          />
          <span className="figure">{Math.round((weights[name] / total) * 100)}%</span>
        </label>
      ))}
      {factorNames.some((name) => weights[name] !== usual[name]) && (
        <Button onClick={() => setWeights(usual)}>Use the defaults</Button>
      )}
    </>
  );
}

export function Ranking(): ReactNode {
  const usual = useRead("weight_defaults", {}).data;
  if (!usual) return null;
  return (
    <>
      <SettingsForm
        title="Weights"
        about="Each factor's share of a task's score. A live incident ranks first whatever they are."
        editOf={({ text }) => {
          const weights = Object.fromEntries(factorNames.map((name) => [name, Number(text(name))])) as Weights;
          return { weights: pickBy(weights, (weight, name) => weight !== usual[name]) };
        }}
      >
        {({ weights }) => <WeightSliders usual={usual} chosen={weights} />}
      </SettingsForm>
      <SettingsForm
        title="Key customers"
        about="A task that names one of them ranks higher."
        editOf={({ text }) => ({
          key_customers: text("customers")
            .split("\n")
            .filter((name) => name.trim()),
        })}
      >
        {({ key_customers }) => (
          <TextField label="One name a line" name="customers" defaultValue={key_customers.join("\n")} />
        )}
      </SettingsForm>
    </>
  );
}
