import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|thirdpartynotices)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`${"=".repeat(80)}\n${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** Writes the licence of every package that one of these shipped files came from. */
export function writeNotices(shippedFiles) {
  const folders = new Set(shippedFiles.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = new Set([...folders].sort().map(noticeOf));
  writeFileSync(
    "THIRD-PARTY-NOTICES.txt",
    `Dagshift includes the following software.\n\n${[...notices].join("\n\n")}\n`,
  );
}
