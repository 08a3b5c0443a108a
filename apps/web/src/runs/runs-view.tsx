import type { ReactNode } from "react";
import { may, me } from "../api/session.ts";
import { Scroller, View } from "../kit/layout.tsx";
import { SourceHealth } from "../settings/sources.tsx";
import { WebhookHealth } from "../settings/webhooks.tsx";
import { Charts } from "./charts.tsx";
import { Overview } from "./overview.tsx";
import { Rejects } from "./rejects.tsx";
import { RunList } from "./run-list.tsx";
import "./runs.css";

export default function RunsView(): ReactNode {
  const board = me().scope === "admin" && (
    <a className="button end" href="/queues" target="_blank" rel="noreferrer">
      Queue board
    </a>
  );
  return (
    <View title="Runs" aside={board}>
      <Scroller label="Runs and health" className="document">
        <Overview />
        <Charts />
        <RunList />
        <Rejects />
        <SourceHealth />
        {may("webhook_list") && <WebhookHealth />}
      </Scroller>
    </View>
  );
}
