import { hasEnded } from "@muster/schema";
import { Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { Loaded, Scroller, View } from "../kit/layout.tsx";
import { RunIcon } from "../runs/run-icon.tsx";
import { hrefWith, useRoute } from "../shell/route.ts";
import { Chat } from "./chat.tsx";
import { Composer } from "./composer.tsx";
import { ReportBody } from "./report.tsx";
import "./ask.css";

function OneReport({ id }: { id: string }): ReactNode {
  const read = useRead("research_show", { id });
  // A stage that ends is no event of the journal.
  useRead("research_show", { id }, { every: 1000, enabled: read.data !== undefined && !hasEnded(read.data.status) });
  return <Loaded read={read}>{(report) => <ReportBody report={report} />}</Loaded>;
}

export default function AskView(): ReactNode {
  const { report } = useRoute().params;
  const reports = useRead("research_list", {}).data?.items ?? [];
  return (
    <View title="Ask">
      <div className="ask">
        {reports.length > 0 && (
          <nav aria-label="Copilot and reports">
            <a className="line" href={hrefWith({ report: undefined })} aria-current={!report}>
              <Sparkles className="muted" /> Copilot
            </a>
            {reports.map(({ id, status, question, evaluation }) => (
              <a key={id} className="line" href={hrefWith({ report: id })} aria-current={id === report}>
                <RunIcon status={status} />
                <span className="fill">{question}</span>
                <span className="muted">{evaluation?.grade}</span>
              </a>
            ))}
          </nav>
        )}
        <div className="exchange">
          <Scroller label={report ? "Report" : "Conversation"}>
            {report ? <OneReport id={report} /> : <Chat />}
          </Scroller>
          <Composer />
        </div>
      </div>
    </View>
  );
}
