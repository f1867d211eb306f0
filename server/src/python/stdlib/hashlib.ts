/** `hashlib`, the checksum of `zlib`, and `base64`. */
import { hashOf } from "../../hash";
import type { Call } from "../call";
import { type Members, nativeClass, once } from "../library";
import { Bytes, type ClassValue, Instance, type Value } from "../values";
import { bytesOf, integerOr, toBytes, unmodelled } from "./support";

const ALGORITHMS = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512"];

/** What it has been fed is an attribute, so that an update under an unknown condition makes it unknown. */
const FED = "_fed";

function digest(self: Instance, call: Call): Buffer {
  return hashOf(call.runtime.text(self.attributes.get("name") ?? null), bytesOf(self.attributes.get(FED) ?? null));
}

const hashClass = once((): ClassValue =>
  nativeClass("hashlib.HASH", Instance, {
    methods: {
      update: (self, call) => {
        call.runtime.setAttribute(self, FED, call.runtime.binary("+", self.attributes.get(FED) ?? null, call.arg(0)));
        return null;
      },
      digest: (self, call) => toBytes(digest(self, call)),
      hexdigest: (self, call) => digest(self, call).toString("hex"),
    },
  }),
);

function begin(name: string, call: Call): Value {
  if (!ALGORITHMS.includes(name)) unmodelled(call.runtime, `the hash ${name}`);
  const hash = new Instance(hashClass(), call);
  hash.attributes.set("name", name).set(FED, call.optional(0, "data") ?? call.kwargs.get("string") ?? new Bytes(""));
  return hash;
}

export function hashlib(): Members {
  return {
    ...Object.fromEntries(ALGORITHMS.map((name) => [name, (call: Call) => begin(name, call)])),
    new: (call) => begin(call.text(0, "name").toLowerCase(), call.shift()),
  };
}

const CRC_POLYNOMIAL = 0xedb88320;

export function checksums(): Members {
  return {
    crc32(call) {
      let crc = ~integerOr(call, 1, "value", 0);
      for (const byte of bytesOf(call.arg(0, "data"))) {
        crc ^= byte;
        for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
      }
      return ~crc >>> 0;
    },
  };
}

export function base64(): Members {
  const encode = (call: Call): string => bytesOf(call.arg(0, "s")).toString("base64");
  const decode = (call: Call, alphabet: RegExp): Value => {
    const source = call.arg(0, "s");
    const text = source instanceof Bytes ? source.latin1 : call.runtime.text(source);
    return alphabet.test(text) && text.length % 4 === 0
      ? toBytes(Buffer.from(text, "base64"))
      : unmodelled(call.runtime, "decoding irregular Base64");
  };
  return {
    b64encode: (call) => new Bytes(encode(call)),
    urlsafe_b64encode: (call) => new Bytes(encode(call).replaceAll("+", "-").replaceAll("/", "_")),
    b64decode: (call) => decode(call, /^[A-Za-z\d+/]*={0,2}$/),
    urlsafe_b64decode: (call) => decode(call, /^[\w-]*={0,2}$/),
  };
}
