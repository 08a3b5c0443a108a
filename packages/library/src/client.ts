export { type CallOptions, type Client, type ClientOptions, createClient } from "@muster/schema/client";
export { type ErrorCode, MusterError } from "@muster/schema/errors";
export type { Input, OperationName, Output } from "@muster/schema/operations/index";
