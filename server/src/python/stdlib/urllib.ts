/** `urllib.parse`. JavaScript's URL normalises what Python leaves as written. */
import type { Call } from "../call";
import { PyDict, PyList, Sequence } from "../containers";
import { pyError } from "../errors";
import type { Members } from "../library";
import { Bytes, type Instance, type Value } from "../values";
import { namedTuple } from "./namedTuple";
import {
  allowOnly,
  flag,
  known,
  knownItems,
  knownPairs,
  list,
  settled,
  textOr,
  toBytes,
  tuple,
  unmodelled,
} from "./support";

type Url = Record<"scheme" | "netloc" | "path" | "params" | "query" | "fragment", string>;

const PARSE_FIELDS = ["scheme", "netloc", "path", "params", "query", "fragment"] as const;
const SPLIT_FIELDS = PARSE_FIELDS.filter((field) => field !== "params");
const URL_PARTS = /^(?:([A-Za-z][A-Za-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/s;
const AUTHORITY = /^(?:([^:]*?)(?::(.*))?@)?(?:\[([^\]]*)\]|([^:@]*))(?::([^@]*))?$/s;
const USES_PARAMS = /^(?:|ftp|hdl|prospero|https?|imap|shttp|rtsp[su]?|sips?|mms|sftp|tel)$/;
const USES_NETLOC =
  /^(?:ftp|https?|gopher|nntp|telnet|imap|wais|file|mms|shttp|snews|prospero|rtsp[su]?|rsync|svn|svn\+ssh|sftp|nfs|git|git\+ssh|wss?)$/;

function splitUrl(text: string, splitsParams: boolean): Url {
  const [, name = "", netloc = "", whole = "", query = "", fragment = ""] =
    URL_PARTS.exec(text.replace(/^ +|[\t\r\n]/g, "")) ?? [];
  const scheme = name.toLowerCase();
  const cut = splitsParams && USES_PARAMS.test(scheme) ? whole.indexOf(";", whole.lastIndexOf("/")) : -1;
  return {
    scheme,
    netloc,
    path: cut < 0 ? whole : whole.slice(0, cut),
    params: cut < 0 ? "" : whole.slice(cut + 1),
    query,
    fragment,
  };
}

/** Python's `urlunparse`. */
export function joinUrl({ scheme, netloc, path, params, query, fragment }: Url): string {
  const whole = path + (params && `;${params}`);
  const isRelative = (text: string): boolean => /^[^/]/.test(text);
  const hasAuthority = netloc !== "" || path.startsWith("//") || (USES_NETLOC.test(scheme) && !isRelative(path));
  const authority = hasAuthority ? `//${netloc}${isRelative(whole) ? "/" : ""}` : "";
  return (scheme && `${scheme}:`) + authority + whole + (query && `?${query}`) + (fragment && `#${fragment}`);
}

function urlOf(call: Call, parts: Value, fields: readonly (keyof Url)[]): Url {
  const url = splitUrl("", false);
  const items = knownItems(call.runtime, parts);
  fields.forEach((field, index) => (url[field] = call.runtime.text(items[index] ?? "")));
  return url;
}

function resultMaker(name: string, fields: readonly (keyof Url)[]): (url: Url) => Value {
  const authority = (self: Instance, call: Call): (string | undefined)[] =>
    AUTHORITY.exec(urlOf(call, self, fields).netloc) ?? [];
  const make: (items: Value[]) => Value = namedTuple(`urllib.parse.${name}`, fields, {
    properties: {
      username: (self, call) => authority(self, call)[1] ?? null,
      password: (self, call) => authority(self, call)[2] ?? null,
      hostname: (self, call) => (authority(self, call)[3] ?? authority(self, call)[4])?.toLowerCase() || null,
      port: (self, call) => {
        const port = authority(self, call)[5];
        if (port && !(/^\d+$/.test(port) && Number(port) < 65536))
          throw pyError("ValueError", `Port could not be cast to integer value as '${port}'`);
        return port ? Number(port) : null;
      },
    },
    methods: {
      geturl: (self, call) => joinUrl(urlOf(call, self, fields)),
      _replace: (self, call) => make(fields.map((field) => call.kwargs.get(field) ?? self.attributes.get(field) ?? "")),
    },
  });
  return (url) => make(fields.map((field) => url[field]));
}

function urljoin(call: Call): string {
  allowOnly(call, 2, "base", "url");
  const [baseText, text] = [call.text(0, "base"), call.text(1, "url")];
  if (!baseText || !text) return baseText || text;
  const [base, url] = [splitUrl(baseText, true), splitUrl(text, true)];
  if ((url.scheme && url.scheme !== base.scheme) || (base.scheme && !USES_NETLOC.test(base.scheme))) return text;
  if (!/^(?:|ftp|https?|file|sftp|wss?)$/.test(base.scheme))
    unmodelled(call.runtime, `joining ${base.scheme} addresses`);
  if (url.netloc) return joinUrl({ ...url, scheme: base.scheme });
  if (!url.path && !url.params) return joinUrl({ ...base, query: url.query || base.query, fragment: url.fragment });
  const relative = [...(base.path ? base.path.split("/").slice(0, -1) : [""]), ...url.path.split("/")];
  const segments = url.path.startsWith("/")
    ? url.path.split("/")
    : relative.filter((each, index) => each || index === 0 || index === relative.length - 1);
  const kept: string[] = [];
  for (const segment of segments) {
    if (segment === "..") kept.pop();
    else if (segment !== ".") kept.push(segment);
  }
  if (/^\.\.?$/.test(segments.at(-1) ?? "")) kept.push("");
  return joinUrl({ ...url, scheme: base.scheme, netloc: base.netloc, path: kept.join("/") || "/" });
}

function quote(text: string | Bytes, safe: string, usesPlus: boolean): string {
  return (text instanceof Bytes ? text : toBytes(text)).latin1.replace(/[^\w.~-]/g, (byte) => {
    if (byte === " " && usesPlus) return "+";
    return safe.includes(byte) && byte <= "~"
      ? byte
      : `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  });
}

function unquote(text: string, usesPlus: boolean): string {
  return (usesPlus ? text.replaceAll("+", " ") : text).replace(/(?:%[\da-f]{2})+/gi, (run) =>
    Buffer.from(run.replaceAll("%", ""), "hex").toString(),
  );
}

function urlencode(call: Call): string {
  allowOnly(call, 3, "query", "doseq", "safe");
  const encode = (value: Value): string =>
    quote(value instanceof Bytes ? value : known(call.runtime.str(value)), textOr(call, 2, "safe", ""), true);
  const isSpread = (value: Value): boolean => flag(call, 1, "doseq") && settled(value) instanceof Sequence;
  return knownPairs(call.runtime, call.arg(0, "query"))
    .flatMap(([key, value]) =>
      (isSpread(value) ? knownItems(call.runtime, value) : [value]).map((item) => `${encode(key)}=${encode(item)}`),
    )
    .join("&");
}

function queryPairs(call: Call): [string, string][] {
  allowOnly(call, 2, "qs", "keep_blank_values");
  const pairs = call
    .text(0, "qs")
    .split("&")
    .filter((pair) => pair !== "")
    .map((pair): [string, string] => {
      const [name = "", ...value] = pair.split("=");
      return [unquote(name, true), unquote(value.join("="), true)];
    });
  return pairs.filter(([, value]) => value !== "" || flag(call, 1, "keep_blank_values"));
}

export function urllibParse(): Members {
  const parser = (name: string, fields: readonly (keyof Url)[]): ((call: Call) => Value) => {
    const make = resultMaker(name, fields);
    return (call) => {
      allowOnly(call, 1, "url");
      return call.arg(0, "url") === null
        ? unmodelled(call.runtime, "parsing None as an address")
        : make(splitUrl(call.text(0, "url"), fields.includes("params")));
    };
  };
  const quoter = (usesPlus: boolean) => (call: Call) => {
    allowOnly(call, 2, "string", "safe");
    const source = call.arg(0, "string");
    return quote(
      source instanceof Bytes ? source : call.runtime.text(source),
      textOr(call, 1, "safe", usesPlus ? "" : "/"),
      usesPlus,
    );
  };
  const unquoter = (usesPlus: boolean) => (call: Call) => {
    allowOnly(call, 1, "string");
    return unquote(call.text(0, "string"), usesPlus);
  };
  return {
    urlparse: parser("ParseResult", PARSE_FIELDS),
    urlsplit: parser("SplitResult", SPLIT_FIELDS),
    urlunparse: (call) => joinUrl(urlOf(call, call.arg(0), PARSE_FIELDS)),
    urlunsplit: (call) => joinUrl(urlOf(call, call.arg(0), SPLIT_FIELDS)),
    urljoin,
    urlencode,
    quote: quoter(false),
    quote_plus: quoter(true),
    unquote: unquoter(false),
    unquote_plus: unquoter(true),
    parse_qsl: (call) => list(queryPairs(call).map((pair) => tuple(...pair))),
    parse_qs: (call) => {
      const lists = new Map<string, PyList>();
      for (const [name, value] of queryPairs(call))
        lists
          .set(name, lists.get(name) ?? new PyList([]))
          .get(name)
          ?.items.push(value);
      return new PyDict(lists);
    },
  };
}
