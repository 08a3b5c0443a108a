// Writes the docs' reference tables, the client's table of routes and the list of source types from the code.
import { writeFileSync } from "node:fs";
import { sourceTypesFile } from "./source-types.ts";

// First, since the commands are made from it.
writeFileSync(...sourceTypesFile());
const { referenceFiles } = await import("./files.ts");
for (const [path, text] of await referenceFiles()) writeFileSync(path, text);
