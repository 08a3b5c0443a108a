// Writes the docs' reference tables and the client's table of routes from the code.
import { writeFileSync } from "node:fs";
import { referenceFiles } from "./files.ts";

for (const [path, text] of await referenceFiles()) writeFileSync(path, text);
