import { hash } from "node:crypto";

export type Random = ReturnType<typeof seededRandom>;

export function seededRandom(seed: string) {
  let draws = 0;
  const below = (limit: number) => hash("sha256", `${seed} ${draws++}`, "buffer").readUInt32BE() % limit;
  return { below, pick: <Item>(items: Item[]) => items[below(items.length)] };
}
