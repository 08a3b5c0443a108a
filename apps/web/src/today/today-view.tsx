import { addDays, type Plan } from "@muster/schema";
import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { may, me } from "../api/session.ts";
import { Button, IconButton } from "../kit/button.tsx";
import { useCommands } from "../kit/commands.ts";
import { Options } from "../kit/form.tsx";
import { Loaded, Scroller, View } from "../kit/layout.tsx";
import { dateIn, today } from "../kit/words.ts";
import { go, hrefWith, useRoute } from "../shell/route.ts";
import { useIsStoreEmpty, Welcome } from "../shell/welcome.tsx";
import { gridOf } from "./day-grid.ts";
import { DayNotes } from "./day-notes.tsx";
import { Timeline } from "./timeline.tsx";
import { Week } from "./week.tsx";
import "./today.css";

export function TodayView(): ReactNode {
  const { date, member } = useRoute().params;
  const read = useRead("plan_show", { date: date ?? "today", member }, { steady: true });
  const people = useRead("member_list", {}).data?.items.filter(({ kind }) => kind === "person") ?? [];
  const isEmpty = useIsStoreEmpty() && !read.data?.slots.some(({ type }) => type === "meeting");
  const shown = date ?? read.data?.date ?? today();
  const turn = (days: number) => (): void => go(hrefWith({ date: addDays(shown, days) }));
  useCommands("page", [
    { label: "Previous day", keys: ["[", "ArrowLeft"], run: turn(-1) },
    { label: "Next day", keys: ["]", "ArrowRight"], run: turn(1) },
  ]);
  const controls = (
    <>
      <span className="muted fill">{read.data && dateIn("long", read.data.date)}</span>
      {people.length > 1 && (
        <select
          className="chip"
          aria-label="Whose day"
          value={member ?? me().name}
          onChange={({ target }) => go(hrefWith({ member: target.value }))}
        >
          <Options of={people.map(({ name }) => name)} />
        </select>
      )}
      {date && <Button onClick={() => go(hrefWith({ date: undefined }))}>Today</Button>}
      <IconButton icon={ChevronLeft} label="Previous day" onClick={turn(-1)} />
      <IconButton icon={ChevronRight} label="Next day" onClick={turn(1)} />
    </>
  );
  return (
    <View title={shown === today() ? "Today" : "Plan"} aside={!isEmpty && controls}>
      {isEmpty ? <Welcome /> : <Loaded read={read}>{(plan) => <Day plan={plan} />}</Loaded>}
    </View>
  );
}

function Day({ plan }: { plan: Plan }): ReactNode {
  const teamHours = useRead("settings_show", {}).data?.hours;
  const ownHours = useRead("member_list", {}).data?.items.find(({ name }) => name === plan.member)?.hours;
  if (!teamHours) return null;
  const day = { plan, grid: gridOf(plan, ownHours ?? teamHours), isOwn: plan.member === me().name && may("plan_pin") };
  return (
    <>
      <Week {...day} />
      <Scroller label="Plan" className="day">
        <Timeline key={plan.date + plan.member} {...day} />
        <DayNotes {...day} />
      </Scroller>
    </>
  );
}
