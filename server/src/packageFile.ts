import { fileURLToPath } from "node:url";

/** The path of a file that ships with the package. `server/src` and `server/dist` are equally deep, so this holds in both. */
export function packageFile(relativePath: string): string {
  return fileURLToPath(new URL(`../../${relativePath}`, import.meta.url));
}
