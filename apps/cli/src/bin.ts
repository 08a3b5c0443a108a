#!/usr/bin/env node
// The package's entry. Any Node must get as far as the message, so it imports nothing ahead of it.
import manifest from "../../../package.json" with { type: "json" };

const oldest = Number(manifest.engines.node.replace(">=", ""));

if (Number.parseInt(process.versions.node, 10) < oldest) {
  console.error(
    `Muster needs Node ${oldest} or later, and this is ${process.version}. Get it from https://nodejs.org.`,
  );
  process.exitCode = 1;
} else {
  void import("./main.ts");
}
