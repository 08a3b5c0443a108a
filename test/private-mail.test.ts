import { DAY } from "@muster/schema";
import { expect, test } from "vitest";
import { eml, MARKER, showing, startWatchedTeam } from "./support/markers.ts";
import { eventually, issue } from "./support/muster.ts";
import { cli } from "./support/processes.ts";

test("a marker in one person's mail shows for nobody else, whatever its owner does with its tasks", async () => {
  const { muster, receiver, ravi } = await startWatchedTeam();
  const { api, settled } = muster;
  const bot = await muster.join("bot", "agent");
  const expectUnseen = async (when: string) => {
    await settled();
    for (const token of [muster.token, bot.token]) expect.soft(await showing(muster, token), when).toEqual({});
  };

  const request = `Could you please send the ${MARKER} contract to legal by Friday? It is urgent.`;
  const broken = { name: `${MARKER}.json`, content: btoa(`[{"source": "${MARKER}", "kind": "${MARKER}"}]`) };
  await ravi("run_start", { files: [eml("1", request), broken] });
  await settled();
  await muster.run([issue(1, { title: "Send the contract to legal", assignee: "ravi" })]);
  await ravi("run_start", { files: [eml("2", `About SHOP-1: could you please add the ${MARKER} clause?`)] });
  await settled();
  const direct = { source: "chat", id: "d1", kind: "message", private: true, author: "dana", to: ["ravi"] };
  await muster.run(
    [
      {
        ...direct,
        body: `Can you book the venue for the offsite?\n\nThe weather was fine.\n\nAlso, please pay the ${MARKER} invoice.`,
      },
    ],
    ravi,
  );
  await ravi("goal_link", { task: "MU-1", goal: (await api("goal_add", { title: "Close the deal" })).id });
  await ravi("task_edit", { id: "MU-1", urgency: "critical", add_labels: [MARKER] });
  await ravi("task_comment", { id: "MU-1", text: `About ${MARKER}` });
  await ravi("task_link", { id: "MU-2", to: "MU-1", kind: "related" });
  await ravi("task_depend", { id: "MU-1", on: "MU-2" });
  await ravi("plan_pin", { task_id: "MU-1", start: "2027-01-04T14:00:00Z" });
  await ravi("approval_request", { kind: MARKER, title: MARKER, payload: MARKER, task: "MU-1" });
  await ravi("research_start", { question: `What about the ${MARKER} contract?` });
  await api("research_start", { question: "Who sends the contract to legal, and what does MU-1 say?" });
  await expectUnseen("at first");
  expect(Object.keys(await showing(muster, ravi.token))).toEqual(
    expect.arrayContaining(["stream", "/export", "reject_list {}", "research_list {}", 'MCP task_show {"id":"MU-1"}']),
  );

  await ravi("task_merge", { id: "MU-1", into: "MU-2" });
  await expectUnseen("after a merge into a shared task");
  await ravi("undo", {});
  const [venue] = (await ravi("task_search", { q: "venue" })).items.filter(({ title }) => title.includes("venue"));
  await ravi("task_share", { id: venue.id });
  await expectUnseen("after undoing that, and sharing another task");

  muster.advance(DAY);
  const answers = [
    await api("task_add", { title: "Send the zanzib contract to legal by Friday" }),
    await api("task_done", { id: "MU-2" }),
    await api("task_claim_next", {}),
    await api("undo", { actor: "ravi", since: "1w" }).catch(String),
    await api("run_start", { full: true }),
  ];
  await expectUnseen("after others have worked");

  await eventually(async () =>
    expect((await api("webhook_list", {})).items).toMatchObject([{ waiting: 0 }, { waiting: 0 }]),
  );
  const commands = [["list", "--all"], ["events"], ["plan", "--member", "ravi", "--ics"]];
  const printed = await Promise.all(commands.map((command) => cli(command, muster.env)));
  expect(printed.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(JSON.stringify([answers, printed, receiver.requests]).toLowerCase()).not.toContain(MARKER);
});
