import { joinUrl } from "../python/stdlib/urllib";
import { atLeast, type Release } from "./versions";

const URI = /^([A-Za-z][A-Za-z0-9+.-]*):(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?/s;

/** The URI that Airflow stores for an asset. A provider may go on to rewrite its own scheme. */
export function normaliseUri(written: string, release: Release): string {
  const parts = URI.exec(written);
  if (!parts || !atLeast(release, "2.9")) return written;
  const [, writtenScheme = "", authority = "", writtenPath = "", writtenQuery = ""] = parts;
  const scheme = writtenScheme.toLowerCase();
  if (scheme.startsWith("x-")) return written;
  const netloc = withoutCredentials(authority, release);
  const path = withoutTrailingSlashes(writtenPath) || "/";
  return joinUrl({ scheme, netloc, path, params: "", query: sortedQuery(writtenQuery), fragment: "" });
}

function withoutTrailingSlashes(path: string): string {
  let end = path.length;
  while (path[end - 1] === "/") end--;
  return path.slice(0, end);
}

function withoutCredentials(authority: string, release: Release): string {
  const at = authority.lastIndexOf("@");
  const keepsUser = atLeast(release, "3.1") && !/:./.test(authority.slice(0, Math.max(at, 0)));
  return keepsUser ? authority : authority.slice(at + 1);
}

/** `urlencode(sorted(parse_qsl(query)))`, which also drops blank values. */
function sortedQuery(query: string): string {
  const order = (left: string, right: string): number => Number(left > right) - Number(left < right);
  const pairs = [...new URLSearchParams(`?${query}`)].filter(([, value]) => value !== "");
  pairs.sort(
    ([leftKey, leftValue], [rightKey, rightValue]) => order(leftKey, rightKey) || order(leftValue, rightValue),
  );
  return new URLSearchParams(pairs).toString().replaceAll("*", "%2A").replaceAll("%7E", "~");
}
