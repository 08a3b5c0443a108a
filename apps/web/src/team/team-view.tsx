import type { ReactNode } from "react";
import { Scroller, View } from "../kit/layout.tsx";
import { Goals } from "./goals.tsx";
import { Members } from "./members.tsx";
import "./team.css";

export default function TeamView(): ReactNode {
  return (
    <View title="Team">
      <Scroller label="Members and goals" className="document">
        <Members />
        <Goals />
      </Scroller>
    </View>
  );
}
