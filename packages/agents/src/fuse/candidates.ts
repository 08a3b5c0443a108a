import { type Candidate, type Finding, isHidden, type Marks, type Signal } from "@muster/schema";
import { digest, namesOf, repositoryOf } from "./names.ts";
import { referencesOf } from "./references.ts";
import { wordingOf } from "./wording.ts";

export const TOO_OLD = "It was already old when it arrived.";

type Origin = Pick<Candidate, "signal" | "owner" | "started">;

function seriesOf({ capture, author = "", source, group }: Signal): string | undefined {
  if (capture?.key) return `capture:${digest(JSON.stringify([author, capture.key]))}`;
  return group ? `group:${digest(`${source}\n${group}`)}` : undefined;
}

/** The same words are the same work only in the same place: two repositories may each need "Add a licence". */
function printOf(signal: Signal, finding: Finding, names: string[]): string | undefined {
  const { author, automated, capture, kind, source, thread, id } = signal;
  if (!author || automated || capture?.key || source === "muster" || kind === "pull_request") return undefined;
  const place = isHidden(finding.role)
    ? [thread === id ? "" : thread, finding.quote, finding.assignee, finding.due]
    : [repositoryOf(names), kind === "alert" ? signal.labels : ""];
  return digest([author.toLowerCase(), signal.title.trim(), signal.body.trim(), ...place].join("\n"));
}

function marksOf(signal: Signal, finding: Finding, names: string[], sole: boolean): Marks {
  if (finding.role === "review" || finding.dropped) return { names };
  const references = referencesOf(signal, finding, names, sole);
  return {
    names,
    namesake: signal.namesake,
    references: references.length > 0 ? references : undefined,
    series: seriesOf(signal),
    print: finding.role === "remark" || finding.supports ? undefined : printOf(signal, finding, names),
    sole: (sole && isHidden(finding.role)) || undefined,
    ...wordingOf(signal, finding, sole),
  };
}

/** Gives each finding what Fuse and its task need to know of the signal, so that neither reads the signal again. */
export function toCandidates(signal: Signal, findings: Finding[], origin: Origin): Candidate[] {
  const { source, id, kind, at, author, url, labels, estimate_minutes, waiting_on } = signal;
  const names = namesOf(signal);
  const sole = findings.filter(({ dropped }) => !dropped).length === 1;
  return findings.map((finding) => ({
    ...finding,
    ...origin,
    source,
    source_id: id,
    kind,
    at,
    author,
    url,
    ...(finding.role === "item" || finding.role === "capture" ? { labels, estimate_minutes, waiting_on } : {}),
    marks: marksOf(signal, finding, names, sole),
  }));
}
