import { expect, test } from "vitest";
import { issue, startMuster } from "./support/muster.ts";
import { cli } from "./support/processes.ts";

test("an agent is told why an imported backlog is not offered, and one edit opens many tasks to it", async () => {
  const muster = await startMuster();
  await muster.run([issue(1), issue(2)]);
  const claim = () => cli(["claim"], { ...muster.env, MUSTER_ACTOR: "coder" });
  expect((await claim()).stdout).toContain("agent-ok");

  expect(await cli(["edit", "1", "2", "9", "--label", "agent-ok"], muster.env)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^(Edited: MU-\d.*\n){2}MU-9 is unchanged/),
  });
  expect((await claim()).stdout).toMatch(/^Claimed/);
});
