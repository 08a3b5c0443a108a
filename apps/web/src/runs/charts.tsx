import type { Output } from "@muster/schema/operations/index";
import { counted } from "@muster/schema/words";
import { sumBy } from "es-toolkit";
import { type ReactNode, useState } from "react";
import { useRead } from "../api/read.ts";
import { Options } from "../kit/form.tsx";
import { Loaded, Section } from "../kit/layout.tsx";
import { dayAndTime, elapsed } from "../kit/words.ts";

type Bucket = Output<"run_series">["items"][number];

interface Series {
  name: string;
  of(bucket: Bucket): number;
  say(value: number): string;
  sum: "in all" | "at most";
}

const series: Series[] = [
  { name: "Queue depth", of: ({ depth }) => depth, say: (runs) => counted(runs, "run"), sum: "at most" },
  { name: "Throughput", of: ({ signals }) => signals, say: (signals) => counted(signals, "signal"), sum: "in all" },
  { name: "Latency (95%)", of: ({ p95_ms }) => p95_ms ?? 0, say: elapsed, sum: "at most" },
];

function Chart({ series: { name, of, say, sum }, buckets }: { series: Series; buckets: Bucket[] }): ReactNode {
  const highest = Math.max(...buckets.map(of));
  return (
    <figure className="card chart">
      <figcaption>
        <span className="muted">{name}</span>
        <p>
          <b>{say(sum === "in all" ? sumBy(buckets, of) : highest)}</b> <span className="muted">{sum}</span>
        </p>
      </figcaption>
      <div className="columns" aria-hidden>
        {buckets.map((bucket) => (
          <span key={bucket.at} title={`${dayAndTime(bucket.at)}: ${say(of(bucket))}`}>
            {of(bucket) > 0 && <span style={{ height: `${(of(bucket) / highest) * 100}%` }} />}
          </span>
        ))}
      </div>
      <p className="line muted small">
        <span className="fill">{buckets[0] && dayAndTime(buckets[0].at)}</span> Now
      </p>
    </figure>
  );
}

export function Charts(): ReactNode {
  const [hours, setHours] = useState(1);
  const span = (
    <select className="chip" aria-label="Span" value={hours} onChange={({ target }) => setHours(Number(target.value))}>
      <Options
        of={[
          ["1", "Last hour"],
          ["24", "Last day"],
          ["168", "Last week"],
        ]}
      />
    </select>
  );
  return (
    <Section title="Triage" aside={span}>
      <Loaded read={useRead("run_series", { hours }, { steady: true })}>
        {({ items }) => (
          <div className="charts">
            {series.map((one) => (
              <Chart key={one.name} series={one} buckets={items} />
            ))}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
