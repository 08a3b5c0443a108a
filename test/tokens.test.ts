import { initStore } from "@muster/core/members/init";
import { redeemSignIn } from "@muster/core/members/tokens";
import { createClient } from "@muster/schema/client";
import { expect, test } from "vitest";
import { type Muster, OWNER, startMuster } from "./support/muster.ts";

const OWNER_TOKEN = { id: 1 };

const clientOf = ({ url }: Muster, token: string) => createClient({ url, token });
const signIn = async (muster: Muster, link: string) =>
  clientOf(muster, await redeemSignIn(muster.runtime, link.split("=")[1]));

test("the last admin token of a person is revoked only once it has a successor, which no session or agent is", async () => {
  const muster = await startMuster({ worker: false });
  const session = await signIn(muster, (await muster.api("sign_in_create", {})).url);
  const agent = await muster.join("provisioner", "agent", "admin");
  for (const as of [muster.api, session, agent]) {
    await expect(as("token_revoke", OWNER_TOKEN)).rejects.toThrow(/last admin token.*muster token create/);
  }

  const next = await muster.api("token_create", { name: "next", scope: "admin", member: OWNER });
  await muster.api("token_revoke", OWNER_TOKEN);
  for (const as of [muster.api, session])
    await expect(as("member_me", {})).rejects.toMatchObject({ code: "unauthorized" });
  expect(await clientOf(muster, next.token)("member_me", {})).toMatchObject({ scope: "admin", token_id: next.id });
});

test("when all admin tokens are revoked at once, one remains", async () => {
  const muster = await startMuster({ worker: false });
  const agent = await muster.join("provisioner", "agent", "admin");
  for (const name of ["ravi", "noor", "dana"]) await muster.join(name, "person", "admin");
  const ofPeople = async () =>
    (await agent("token_list", {})).items.filter(({ member, revoked_at }) => member !== "provisioner" && !revoked_at);
  await Promise.allSettled((await ofPeople()).map(({ id }) => agent("token_revoke", { id })));
  expect(await ofPeople()).toHaveLength(1);
});

test("an invitation outlives the invited member's token, and can be revoked by itself", async () => {
  const muster = await startMuster({ worker: false });
  const { api } = muster;
  const { sign_in_url } = await api("member_add", { name: "ravi" });
  await api("token_revoke", { id: (await api("token_create", { name: "ravi", scope: "write" })).id });
  expect(await (await signIn(muster, sign_in_url))("member_me", {})).toMatchObject({ name: "ravi" });

  const { url } = await api("sign_in_create", { member: "ravi" });
  const { items } = await api("token_list", { links: true });
  expect(items).toMatchObject([{ member: "ravi" }]);
  await api("token_revoke", { id: items[0].id });
  await expect(signIn(muster, url)).rejects.toMatchObject({ code: "unauthorized" });
});

test("unused invitations end with the token that made them, and those who have signed in stay", async () => {
  const muster = await startMuster({ worker: false });
  const admin = await muster.join("dana", "person", "admin");
  const ravi = await signIn(muster, (await admin("member_add", { name: "ravi" })).sign_in_url);
  const unused = [
    (await admin("member_add", { name: "noor" })).sign_in_url,
    (await admin("sign_in_create", { member: OWNER })).url,
  ];
  await muster.api("token_revoke", { id: (await admin("member_me", {})).token_id });
  for (const link of unused) await expect(signIn(muster, link)).rejects.toMatchObject({ code: "unauthorized" });
  expect(await ravi("member_me", {})).toMatchObject({ name: "ravi" });
});

test("init gives the owner a token when only an agent has an admin's, even if the agent is the first member", async () => {
  const muster = await startMuster({ worker: false });
  await muster.join("provisioner", "agent", "admin");
  await muster.sql`update tokens set revoked_at = now() where member = ${OWNER}`;
  await muster.sql`update members set position = 0 where name = 'provisioner'`;
  const { token } = await initStore({ ...muster.runtime.settings, firstTokenOnly: true });
  expect(await clientOf(muster, token)("member_me", {})).toMatchObject({ name: OWNER, scope: "admin" });
});
