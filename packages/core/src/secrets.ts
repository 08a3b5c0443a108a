import { createCipheriv, createDecipheriv, hash, randomBytes, scryptSync } from "node:crypto";
import { MusterError } from "@muster/schema";
import { memoize } from "es-toolkit";
import type { Settings } from "./settings.ts";

type KeyHolder = { settings: Pick<Settings, "secretKey"> };

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

// A team's key may be a phrase that someone chose, so guessing it from a stolen database must be slow.
const stretch = memoize((secretKey: string): Buffer => scryptSync(secretKey, "muster secrets", 32));

function keyOf({ settings }: KeyHolder): Buffer {
  if (settings.secretKey) return stretch(settings.secretKey);
  throw new MusterError(
    "unavailable",
    "Credentials are stored encrypted, and MUSTER_SECRET_KEY is not set. Give every API and worker the same one.",
  );
}

/** Encrypts a credential for a text column. */
export function seal(runtime: KeyHolder, text: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, keyOf(runtime), nonce);
  return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString("base64url");
}

export function unseal(runtime: KeyHolder, sealed: string): string {
  const [key, bytes] = [keyOf(runtime), Buffer.from(sealed, "base64url")];
  try {
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch {
    throw new MusterError(
      "unavailable",
      "A stored credential does not open with this MUSTER_SECRET_KEY. Bring the earlier key back, or enter the credential again.",
    );
  }
}

/** A token is 256 random bits, so a fast hash is as safe as a slow one. */
export function hashToken(token: string): string {
  return hash("sha256", token);
}
