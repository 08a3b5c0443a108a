import { Layers, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Empty, Loaded, View } from "../kit/layout.tsx";
import { useRoute } from "../shell/route.ts";
import { useIsStoreEmpty, Welcome } from "../shell/welcome.tsx";
import { FilterBar, filtersIn, SearchBox } from "./filter-bar.tsx";
import { TaskList } from "./task-list.tsx";
import { pageAround, useTaskWindow } from "./task-window.ts";
import "./queue.css";

export function QueueView(): ReactNode {
  const filters = filtersIn(useRoute().params);
  const list = JSON.stringify(filters);
  const [page, setPage] = useState(0);
  const [pagedList, setPagedList] = useState(list);
  if (pagedList !== list) {
    setPagedList(list);
    setPage(0);
  }
  const read = useTaskWindow(filters, page);
  const { tasks = [], known = 0, hasMore } = read.data ?? {};
  const seen = {
    label: tasks.flatMap(({ labels }) => labels),
    source: tasks.flatMap(({ signals }) => signals.map(({ source }) => source)),
  };
  const aside = (
    <>
      <span className="muted fill">{known > 0 && `${known.toLocaleString("en")}${hasMore ? "+" : ""}`}</span>
      <SearchBox />
    </>
  );
  if (useIsStoreEmpty()) {
    return (
      <View title="Queue">
        <Welcome />
      </View>
    );
  }
  const nothing =
    list === "{}" ? <Empty icon={Layers} title="No task is open" /> : <Empty icon={SearchX} title="No task matches" />;
  return (
    <View title="Queue" aside={aside}>
      <FilterBar seen={seen} />
      <Loaded read={read}>
        {(window) =>
          known ? <TaskList key={window.list} window={window} onScroll={(row) => setPage(pageAround(row))} /> : nothing
        }
      </Loaded>
    </View>
  );
}
