import type { LinearModel } from "./linear.ts";
import mail from "./mail.weights.json" with { type: "json" };
import outage from "./outage.weights.json" with { type: "json" };
import speech from "./speech.weights.json" with { type: "json" };

export interface Models {
  mail: LinearModel;
  speech: LinearModel;
}

function load({ bias, weights }: { bias: number; weights: Record<string, number> }): LinearModel {
  return { bias, weights: new Map(Object.entries(weights)) };
}

/** Written by `bench/judgement/requests-train.ts`. */
export const SHIPPED: Models = { mail: load(mail), speech: load(speech) };

/** Written by `bench/judgement/outages-train.ts`. */
export const OUTAGE_MODEL = load(outage);
