import { type Instant, isClosed } from "@muster/schema";
import { omit } from "es-toolkit";
import { identityOf, type Version } from "./ingest.ts";

export interface SharedMessage {
  source: string;
  id: string;
  at: Instant;
}

/**
 * A message that is private for want of knowing better may be one that the team has already. Then it is no news, unless
 * it was edited since: those words stay private. Its deletion gives nothing away, and is the team's.
 */
export function withoutSharedRepeats(versions: Version[], stored: SharedMessage[]): Version[] {
  if (!versions.some(({ guarded }) => guarded)) return versions;
  const arrived = versions.filter(({ owner, guarded }) => owner === null && !guarded).map(({ signal }) => signal);
  const shared = Map.groupBy([...stored, ...arrived], ({ source, id }) => identityOf(source, id, null));
  return versions.flatMap((version) => {
    const { signal } = version;
    const copies =
      version.guarded && signal.kind === "message" && shared.get(identityOf(signal.source, signal.id, null));
    if (!copies) return version;
    if (!isClosed(signal.state)) return copies.some(({ at }) => at >= signal.at) ? [] : version;
    return { ...version, owner: null, raw: undefined, signal: { ...omit(signal, ["private"]), body: "(deleted)" } };
  });
}
