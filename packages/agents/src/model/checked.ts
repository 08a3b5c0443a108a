/** What code makes of one item of a model's reply: the part that may be used, or why none may. */
export type Checked<Value> = { accepted: Value; rejected?: never } | { accepted?: never; rejected: string };
