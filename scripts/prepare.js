/** Builds on install, and mends what npm gets wrong in a global install from git. */
import { execSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

// npm prepares its temporary clone with the same flags, so the build's tools are not installed here...
if (!existsSync("node_modules/esbuild")) {
  const flags = "--global=false --location=project --prefix=. --include=dev --ignore-scripts --no-audit --no-fund";
  execSync(`npm ci ${flags}`, { stdio: "inherit" });
}
await import("./build.js");

// ...and the folder that it is about to unpack into becomes a link to that clone, which it then deletes.
const { npm_config_global_prefix: prefix = "", _PACOTE_NO_PREPARE_: isPreparingClone } = process.env;
const installed = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", "dagshift");
const isLink = existsSync(installed) && lstatSync(installed).isSymbolicLink();
if (isPreparingClone && isLink && realpathSync(installed) === realpathSync(".")) {
  unlinkSync(installed);
  mkdirSync(installed);
}
