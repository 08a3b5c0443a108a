import { join } from "node:path";
import { readLines } from "../../train/labels.ts";

export interface Row {
  id: string;
  text: string;
  label: 0 | 1;
  meeting?: string;
  speaker?: string;
}

export function readRows(labelled: string, name: string): Row[] {
  return readLines(join(labelled, "action-items", name));
}
