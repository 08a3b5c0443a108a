import { Tabs } from "@base-ui/react/tabs";
import type { OperationName } from "@muster/schema/operations/index";
import type { ComponentType, ReactNode } from "react";
import { may } from "../api/session.ts";
import { View } from "../kit/layout.tsx";
import { inWords } from "../kit/words.ts";
import { go, hrefWith, useRoute } from "../shell/route.ts";
import { Account } from "./account.tsx";
import { Hours } from "./hours.tsx";
import { Ranking } from "./ranking.tsx";
import { SourceHealth } from "./sources.tsx";
import { Tokens } from "./tokens.tsx";
import { WebhookHealth } from "./webhooks.tsx";
import "./settings.css";

const tabs: { name: string; needs: OperationName; component: ComponentType }[] = [
  { name: "hours", needs: "settings_show", component: Hours },
  { name: "ranking", needs: "settings_show", component: Ranking },
  { name: "sources", needs: "source_list", component: SourceHealth },
  { name: "webhooks", needs: "webhook_list", component: WebhookHealth },
  { name: "tokens", needs: "token_list", component: Tokens },
  { name: "account", needs: "member_me", component: Account },
];

export default function SettingsView(): ReactNode {
  const { tab } = useRoute().params;
  const offered = tabs.filter(({ needs }) => may(needs));
  const shown = offered.find(({ name }) => name === tab) ?? offered[0];
  return (
    <View title="Settings">
      <Tabs.Root
        className="tabs"
        value={shown?.name}
        onValueChange={(name) => go(hrefWith({ tab: name }), { replace: true })}
      >
        <Tabs.List className="filters" activateOnFocus>
          {offered.map(({ name }) => (
            <Tabs.Tab key={name} value={name} className="button quiet">
              {inWords(name)}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {offered.map(({ name, component: Panel }) => (
          <Tabs.Panel key={name} value={name} className="scroller document">
            <Panel />
          </Tabs.Panel>
        ))}
      </Tabs.Root>
    </View>
  );
}
