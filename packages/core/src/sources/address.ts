import { MusterError } from "@muster/schema";

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/i.test(host);
}

/** An address to which a credential may go. It may be one itself, so no error repeats it. */
export function readAddress(text: string): URL {
  const url = URL.parse(text.replace(/^webcals?:/i, "https:"));
  if (url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname))) return url;
  throw new MusterError("invalid", "The address must begin with https://. Plain http is only for this machine.");
}
