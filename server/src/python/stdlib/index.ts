/** Python's standard library and the date and YAML packages, as far as code uses them while it is imported. */
import type { Library } from "../library";
import { collections } from "./collections";
import { configparser } from "./configparser";
import { copy } from "./copy";
import { csv } from "./csv";
import { calendar, time } from "./dates/calendar";
import { datetime } from "./dates/datetime";
import { parser, relativedelta, tz } from "./dates/dateutil";
import { pendulum, pendulumZones } from "./dates/pendulum";
import { pytz, zoneinfo } from "./dates/timezones";
import { fileBuiltins } from "./files";
import { fnmatch, glob, os } from "./folders";
import { functools } from "./functools";
import { base64, checksums, hashlib } from "./hashlib";
import { itertools } from "./itertools";
import { json } from "./json";
import { ast } from "./literals";
import { logging, warnings } from "./logging";
import { math } from "./math";
import { operator } from "./operator";
import { pathlib } from "./pathlib";
import { osPath } from "./paths";
import { re } from "./re";
import { string, textwrap, unicodedata } from "./text";
import { toml, tomllib } from "./toml";
import { urllibParse } from "./urllib";
import { yaml } from "./yaml";

export const STANDARD_LIBRARY: Library = {
  modules: {
    ast,
    base64,
    binascii: checksums,
    builtins: fileBuiltins,
    calendar,
    collections,
    configparser,
    copy,
    csv,
    datetime,
    "dateutil.parser": parser,
    "dateutil.relativedelta": relativedelta,
    "dateutil.tz": tz,
    fnmatch,
    functools,
    glob,
    hashlib,
    io: fileBuiltins,
    itertools,
    json,
    logging,
    math,
    operator,
    os,
    "os.path": osPath,
    pathlib,
    pendulum,
    "pendulum.tz": pendulumZones,
    "pendulum.tz.timezone": pendulumZones,
    posixpath: osPath,
    pytz,
    re,
    string,
    textwrap,
    time,
    toml,
    tomli: tomllib,
    tomllib,
    unicodedata,
    "urllib.parse": urllibParse,
    warnings,
    yaml,
    zlib: checksums,
    zoneinfo,
  },
};
