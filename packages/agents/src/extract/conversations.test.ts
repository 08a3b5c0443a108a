import { expect, test } from "vitest";
import { chat, hour } from "../fuse/fuse.fixture.ts";
import { conversationsIn } from "./conversations.ts";

const said = (id, hours, more = {}, owner = null) => ({
  signal: chat(id, "Hello", { at: hour(hours), ...more }),
  owner,
});
const idsIn = (...messages) => conversationsIn(messages).map((talk) => talk.map(({ signal }) => signal.id).join(" "));

test("a long silence ends a stretch of a channel, but no thread", () => {
  expect(idsIn(said("c", 9), said("b", 1), said("a", 0))).toEqual(["a b", "c"]);
  expect(idsIn(said("a", 0), said("b", 1), said("c", 9, { thread: "a" }))).toEqual(["a c", "b"]);
});

test("no conversation mixes owners or channels", () => {
  expect(idsIn(said("a", 0), said("b", 1, { thread: "a" }, "mina"))).toEqual(["a", "b"]);
  const slack = ["C1/1", "C2/2", "C1/3"].map((id, at) => said(id, at / 10, { source: "slack" }));
  expect(idsIn(...slack)).toEqual(["C1/1 C1/3", "C2/2"]);
});
