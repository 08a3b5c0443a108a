// A process of its own, which clears a run's folder when its input closes: that is, however the run has ended.
import { globSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { down } from "@muster/cli/stack/down";

const [folder] = process.argv.slice(2);
await text(process.stdin);
await Promise.all(globSync("{*,*/*}/stack", { cwd: folder }).map((stack) => down(join(folder, stack, ".."))));
rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
