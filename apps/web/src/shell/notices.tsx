import { LoaderCircle, TriangleAlert, WifiOff } from "lucide-react";
import type { ReactNode } from "react";
import { isCutOff } from "../api/live.ts";
import { useRead } from "../api/read.ts";
import { hrefOf, useRoute } from "./route.ts";
import { uploads } from "./upload.ts";

/** No event tells that a worker has stopped. */
const WARNINGS_EVERY = 10_000;
const MENDED_IN_RUNS = /^muster (?:runs|rejects|source|webhook)\b/;

/** A warning ends with the command that mends it. Here it leads to the view that does, if there is one. */
function Warning({ text }: { text: string }): ReactNode {
  const [, words = text, command = ""] = /^(.*\.) [^.]*: (muster .*)$/s.exec(text) ?? [];
  const { view } = useRoute();
  // The inbox's count already says this.
  if (command.startsWith("muster approval")) return null;
  const isInRuns = MENDED_IN_RUNS.test(command);
  return (
    <p className="notice amber">
      <TriangleAlert />
      <span className="fill" title={text}>
        {isInRuns ? words : text}
      </span>
      {isInRuns && view !== "runs" && (
        <a className="link" href={hrefOf("runs")}>
          See runs
        </a>
      )}
    </p>
  );
}

/** Whatever makes the screen less complete than it looks. */
export function Notices(): ReactNode {
  const warnings = useRead("warning_list", {}, { every: WARNINGS_EVERY }).data?.items ?? [];
  const [cutOff, underWay] = [isCutOff.use(), uploads.use()];
  return (
    <div role="status">
      {cutOff && (
        <p className="notice red">
          <WifiOff />
          The connection is lost, so this may be out of date. Trying again…
        </p>
      )}
      {underWay > 0 && (
        <p className="notice blue">
          <LoaderCircle className="spin" />
          Triaging your files…
        </p>
      )}
      {warnings.map((text) => (
        <Warning key={text} text={text} />
      ))}
    </div>
  );
}
