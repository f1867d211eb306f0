import type * as Crypto from "node:crypto";
import { createRequire } from "node:module";

let crypto: typeof Crypto | undefined;

/** Loading node:crypto takes several milliseconds, which most checks need not spend. */
export function hashOf(algorithm: string, content: string | Uint8Array): Buffer {
  const { createHash }: typeof Crypto = (crypto ??= createRequire(import.meta.url)("node:crypto"));
  return createHash(algorithm).update(content).digest();
}
