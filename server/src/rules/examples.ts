import type { Example } from "./types";

/** An example of one Dagster file, from code that is indented to fit the rule's source. */
export function exampleOf(code: string, settings?: string): Example {
  return {
    get before() {
      const body = code.replace(/^ {4}/gm, "").trim();
      const imports = [
        /\bos\./.test(body) && "import os",
        /\bdatetime\./.test(body) && "from datetime import datetime",
        /\btimedelta\(/.test(body) && "from datetime import timedelta",
      ].filter(Boolean);
      const files = { "definitions.py": `${[...imports, "import dagster as dg"].join("\n")}\n\n${body}\n` };
      return settings ? { ...files, "dagshift.toml": `${settings}\n` } : files;
    },
  };
}
