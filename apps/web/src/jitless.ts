import { config } from "zod";

// Or else zod tries `eval` as the contracts load, which the content security policy reports as an attack.
config({ jitless: true });
