import { MusterError } from "@muster/schema";
import { isWebhook, type SourceTypeName } from "@muster/schema/source-types";
import { readAddress } from "./http.ts";
import { pollers } from "./index.ts";
import type { CheckedSetting } from "./poller.ts";

/** The settings of a source of this type, checked, with their defaults filled in. */
export function readSourceSettings(type: SourceTypeName, given: Record<string, string>): Record<string, string> {
  const { settings = {} } = isWebhook(type) ? {} : pollers[type];
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(settings, name));
  if (unknown !== undefined) {
    const known = Object.keys(settings).join(", ") || "none";
    throw new MusterError("invalid", `${type} has no setting "${unknown}". It has: ${known}.`);
  }
  return Object.fromEntries(
    Object.entries(settings).flatMap(([name, setting]) => {
      const value = given[name] || setting.default;
      return value || !setting.optional ? [[name, readSetting(name, setting, value)]] : [];
    }),
  );
}

export function checkSourceSecret(type: SourceTypeName, secret: string): void {
  if (!isWebhook(type) && pollers[type].secretIsAddress) readAddress(secret);
}

function readSetting(name: string, setting: CheckedSetting, value: string | undefined): string {
  const { about, shape, example = setting.default } = setting;
  if (!value || (shape instanceof RegExp && !shape.test(value))) {
    throw new MusterError("invalid", `Give "${name}": ${about}, such as ${example}.`);
  }
  if (shape !== "address") return value;
  const url = readAddress(value);
  if (url.username || url.password || url.search) {
    throw new MusterError("invalid", `Give "${name}" with no password or query in it, such as ${example}.`);
  }
  return url.origin + url.pathname.replace(/\/$/, "");
}
