import { readRecord, writeRecord } from "./records.ts";

export interface LocalAccess {
  url: string;
  token: string;
}

/** The local API's address and its owner's token, once `muster up` has run. Every command loads this: keep it light. */
export function readLocalAccess(home: string): LocalAccess | undefined {
  return readRecord(home, "access");
}

export function saveLocalAccess(home: string, access: LocalAccess): void {
  writeRecord(home, "access", access);
}
