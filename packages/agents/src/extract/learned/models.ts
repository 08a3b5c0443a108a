import { type LinearModel, linearModel } from "../../language/linear.ts";
import mail from "./mail.weights.json" with { type: "json" };
import speech from "./speech.weights.json" with { type: "json" };

export interface Models {
  mail: LinearModel;
  speech: LinearModel;
}

/** Written by `bench/judgement/requests-train.ts`. */
export const SHIPPED: Models = { mail: linearModel(mail), speech: linearModel(speech) };
