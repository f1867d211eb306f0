/** Builds on install. In a global install from git, npm installs the build's tools globally too, and so not here. */
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/esbuild")) {
  execSync("npm ci --global=false --location=project --prefix=. --include=dev --ignore-scripts --no-audit --no-fund", {
    stdio: "inherit",
  });
}
await import("./build.js");
