// A process of its own, which clears a run's folder when its input closes: that is, however the run has ended.
import { spawnSync } from "node:child_process";
import { globSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { down } from "@muster/cli/stack/down";

const [folder] = process.argv.slice(2);
await text(process.stdin);
await Promise.all(globSync("{*,*/*}/stack", { cwd: folder }).map((stack) => down(join(folder, stack, ".."))));
// The test of a full disk mounts one.
for (const disk of globSync("muster-disk-*", { cwd: folder })) spawnSync("umount", ["--lazy", join(folder, disk)]);
rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
