import type { Context, Runtime } from "@muster/core/runtime/context";
import { systemContext } from "@muster/core/runtime/system";
import { sessionOf } from "@muster/store/store";

/** For a test's own SQL, in the context's transaction. */
export const connectionOf = ({ store }: Context) => sessionOf(store).connection;

export const poolOf = (runtime: Runtime) => connectionOf(systemContext(runtime, "sweep"));
