/** Expressions, one a line, that must have the same value for us as for CPython. */
const lines = (text: TemplateStringsArray) => text.raw[0].trim().split("\n");

export const FILES = {
  "pyproject.toml": '[project]\nname = "p"\nn = 1\nf = 1.0\nd = 2024-01-02\nt = [{a = true}]\n',
  "conf/a.yaml": "base: &b {x: 1, y: 2}\r\nuse:\r\n  z: 0\r\n  <<: *b\r\n  x: 3\r\n",
  "conf/b.yml": "- é\n",
  "conf/.hidden.yaml": "",
  "conf/deep/c.yaml": "a: 1\n---\nb: 2\n",
  "conf/deep/d.json": '{"2": 1.0, "1": [1, 1e2, -0, null, "\\u00e9\\""], "big": 12345678901234567890}',
};

export const GROUPS = {
  dates: {
    engine: "dagster",
    setup: `from datetime import *
from zoneinfo import ZoneInfo
import calendar, pytz
NY = ZoneInfo("America/New_York")
PNY = pytz.timezone("America/New_York")
d, t = date(2024, 2, 29), datetime(2024, 3, 9, 2, 30, 5, 123456)`,
    cases: lines`
d, t, datetime(2024, 1, 1), datetime(2024, 1, 1, 0, 0, 5, tzinfo=UTC), date.min, datetime.max
str(d), str(t), t.isoformat(" ", "minutes"), t.isoformat(timespec="milliseconds"), f"{d} {t:%Y/%m/%d %H:%M:%S.%f %j %a %-d%%}"
d.year, d.weekday(), d.isoweekday(), tuple(d.isocalendar()), d.isocalendar().week, d.toordinal(), date.fromordinal(700000), t.microsecond
d + timedelta(hours=47), d - timedelta(hours=1), timedelta(1) + d, d - date(2023, 1, 1), t - timedelta(microseconds=457), t.date()
d.replace(day=1), t.replace(hour=0, microsecond=0), d < date(2024, 3, 1), d == t, t == t.replace(tzinfo=UTC), {d: 1}[date(2024, 2, 29)]
isinstance(t, date), isinstance(d, datetime), max(d, date(2020, 1, 1)), sorted([t, datetime(2020, 1, 1)])
d.replace(year=2023)
t < t.replace(tzinfo=UTC)
date.max + timedelta(1)
date.fromisoformat("2024-13-01")
datetime.strptime("x", "%Y")
datetime.strptime("2024-01-02 03:04:05.678901", "%Y-%m-%d %H:%M:%S.%f"), date.fromisoformat("2024-01-02")
[str(datetime.fromisoformat(x)) for x in ("2024-01-02", "2024-01-02T03:04:05.678901+05:30", "2024-01-02 03:04Z")]
[str((t.replace(tzinfo=NY) + timedelta(days=n)).astimezone(UTC)) for n in range(3)]
[(x.fold, str(x)) for x in (datetime(2024, 11, 3, h, 30, tzinfo=UTC).astimezone(NY) for h in (5, 6))]
datetime(2024, 3, 11, tzinfo=NY) - datetime(2024, 3, 10, tzinfo=NY), datetime(2024, 3, 11, tzinfo=NY) - datetime(2024, 3, 10, tzinfo=UTC)
t.replace(tzinfo=NY).timestamp(), str(datetime.fromtimestamp(1700000000.25, NY)), datetime.utcfromtimestamp(-0.5), t.replace(tzinfo=NY).utcoffset()
str(NY), NY.key, str(timezone.utc), str(timezone(timedelta(hours=-5, minutes=-30))), timezone.utc is UTC, t.replace(tzinfo=UTC).strftime("%Z%z")
str(datetime.combine(d, time(6, 30), NY)), str(time(1, 2, 3)), t.time().hour, datetime.combine(d, datetime.min.time()), time(1) < time(2), time(5).strftime("%H:%M")
timedelta(1, 2, 3, 4, 5, 6, 7), timedelta(hours=-1.5), timedelta(0), str(timedelta(days=-1, seconds=5)), str(timedelta(2, 0, 5)), timedelta(minutes=1).total_seconds()
timedelta(1) * 2.5, 3 * timedelta(hours=1), timedelta(1) / 7, timedelta(1) / timedelta(hours=5), timedelta(1) // timedelta(hours=5), timedelta(1) % timedelta(hours=5)
-timedelta(1), abs(timedelta(-1)), bool(timedelta()), timedelta(microseconds=5) / 2, timedelta(microseconds=7) / -2, timedelta(1) > timedelta(hours=23), timedelta(-0.5).seconds
str(t.replace(tzinfo=PNY)), str(PNY.localize(t)), str(PNY.localize(t) + timedelta(2)), str(PNY.normalize(PNY.localize(t) + timedelta(2))), PNY.zone, str(pytz.utc)
[str(PNY.localize(x, is_dst=dst)) for x in (datetime(2024, 3, 10, 2, 30), datetime(2024, 11, 3, 1, 30)) for dst in (True, False)]
[*map(int, calendar.monthrange(2024, 2))], calendar.isleap(1900), int(calendar.weekday(2024, 1, 1)), calendar.month_name[3], list(calendar.day_abbr), int(calendar.SUNDAY)`,
  },
  "pendulum and dateutil": {
    engine: "airflow",
    setup: `import pendulum
from datetime import date, datetime, timedelta, timezone
from dateutil import parser, tz
from dateutil.relativedelta import relativedelta
p = pendulum.datetime(2024, 3, 9, 12, 30, tz="America/New_York")`,
    cases: lines`
str(p), str(pendulum.datetime(2024, 1, 1)), p.timezone_name, p.tzinfo.name, p.int_timestamp, p.quarter, p.days_in_month, isinstance(p, datetime)
[str(pendulum.datetime(*x, 30, tz="America/New_York")) for x in ((2024, 3, 10, 2), (2024, 11, 3, 1))]
[str(x) for x in (p.add(days=1), p.add(hours=24), p.add(days=1, hours=3), p.subtract(months=1, weeks=1), p.add(years=1), p.replace(day=10, hour=2))]
[str(x) for x in (p + timedelta(days=1), p + pendulum.duration(days=1), p + pendulum.duration(hours=24), p.add(days=2) - timedelta(days=2), p.add(days=2) - pendulum.duration(days=2))]
[str(f(unit)) for unit in ("day", "week", "month", "year", "hour") for f in (p.start_of, p.end_of)]
str(p.in_timezone("Asia/Kolkata")), str(p.naive()), p.to_date_string(), p.to_datetime_string(), p.in_tz("UTC").to_iso8601_string(), p.format("YYYY-MM-DD[T]HH:mm ddd")
[str(x) for x in (pendulum.parse("2024-01-02"), pendulum.parse("2024-01-02T03:04:05+02:00"), pendulum.parse("2024-01-02 03:04", tz="Europe/Paris"))]
str(pendulum.instance(datetime(2024, 1, 1))), str(pendulum.from_timestamp(0, "Asia/Tokyo")), str(datetime(2024, 7, 1, tzinfo=pendulum.timezone("Europe/Paris")))
pendulum.duration(hours=1, minutes=30).total_seconds(), pendulum.duration(days=2).in_hours(), (p - p.subtract(days=3)).days
date(2024, 1, 31) + relativedelta(months=1), date(2024, 3, 31) - relativedelta(years=1, months=1, days=1), date(2024, 2, 5) + relativedelta(day=31), date(2024, 1, 1) + relativedelta(hours=1)
datetime(2024, 1, 31, 5) + 2 * relativedelta(months=1, weeks=1, hour=0), datetime(2024, 1, 31) + (relativedelta(months=1) + relativedelta(days=1))
str(parser.isoparse("2024-01-02T03:04:05Z")), parser.parse("2024-01-02"), str(datetime(2024, 7, 1, tzinfo=tz.gettz("Europe/Paris")).astimezone(tz.UTC))`,
  },
  "paths and files": {
    engine: "dagster",
    setup: `import fnmatch, glob, json, os, tomllib, yaml
from os import path
from pathlib import Path
HERE = Path(__file__).parent
def names(paths): return sorted(str(Path(p).relative_to(HERE)) for p in paths)
def caught(error, work):
    try: work()
    except error: return True`,
    cases: lines`
[(str(p), p.name, p.stem, p.suffix, p.suffixes, str(p.parent), p.parts) for p in map(Path, ("", "/", "a//b/./c.tar.gz/", "/a/../.rc", "//x"))]
str(Path("a") / "b" / Path("/c")), str("a" / Path("b")), str(Path("a/b.c").with_suffix(".d")), str(Path("a/b").with_name("c")), str(Path("/a/b/c").parents[1]), Path("a"), f"{Path('a', 'b')}"
Path("a/b") == Path("a//b"), [str(p) for p in sorted(map(Path, ("a-b", "a/b", "a")))], Path("a/b.py").match("*.py"), Path("a/b").is_relative_to("b")
Path("a").relative_to("b")
names(HERE.glob("conf/*.y*ml")), names(HERE.rglob("*.yaml")), names((HERE / "conf").iterdir()), names(HERE.glob("conf/**")), names(HERE.glob("none/*"))
sorted(glob.glob("conf/*")), sorted(glob.glob("conf/**/*.yaml", recursive=True)), sorted(glob.glob("conf/**", recursive=True)), glob.glob("conf/*/"), glob.glob("conf/[!b].y?ml")
sorted(os.listdir("conf")), [(a, b, sorted(c)) for a, b, c in os.walk("conf")], fnmatch.filter(["ab", "b", "a]"], "a*[]a-c]")
(HERE / "conf").is_dir(), (HERE / "none").exists(), path.isfile("conf/b.yml"), path.exists(""), (HERE / "conf/../x").resolve() == HERE / "x", os.getcwd() == str(HERE)
[(path.split(p), path.splitext(p), path.normpath(p)) for p in ("", "/", "a/b/", "/a//b.c.d", "../..a", "/../a/./.b.c", "//a")]
path.join("a", "", "b/", "c"), path.join("a", "/b"), path.join(Path("a"), ""), path.relpath("/a/b", "/a/c/d"), path.abspath("x") == str(HERE / "x")
open("conf/a.yaml").readlines(), list(open("conf/b.yml", "rb")), Path("conf/b.yml").read_text(), Path("conf/a.yaml").open().read(4)
sorted((e.name, e.path, e.is_dir(), path.isfile(e)) for e in os.scandir("conf").__enter__())
open("none")
open("conf")
yaml.safe_load(open("conf/a.yaml")), yaml.load(Path("conf/b.yml").read_bytes(), Loader=yaml.SafeLoader), list(yaml.safe_load_all(open("conf/deep/c.yaml"))), yaml.safe_load("")
yaml.safe_load("[yes, No, y, on, ~, Null, '1', 010, 08, 0x1F, 0b11, 0o7, 1_000, 1:30, -1:30.5, 1e3, 1.0e+3, 1., .5, -.5, -.inf, +1, !!str 1, 0, 00:30]")
[str(x) for x in yaml.safe_load("[2024-01-02, 2024-1-2, 2024-01-02 03:04:05.5, 2024-01-02t03:04:05-5, 2024-01-02T03:04:05Z]")]
yaml.safe_load("a: &a {k: 1, l: 1}\nb: &b {m: 2, k: 2}\nc: {<<: [*a, *b], '<<': 3}\nd:\n1: |\n  x\n  y\n2: >-\n  x\n  y\nd: \"\\t\"")
caught(yaml.YAMLError, lambda: yaml.safe_load(open("conf/deep/c.yaml"))), caught(json.JSONDecodeError, lambda: json.loads("[1,]")), caught(ValueError, lambda: json.loads("1 2"))
json.load(open("conf/deep/d.json")), json.loads(" [NaN, {}, []] "), tomllib.load(open("pyproject.toml", "rb"))
json.dumps({"b": [1, 2.0, None, (True,)], "a": "é\n😀", 1: {}}), json.dumps({"b": [1], "a": []}, indent=2, sort_keys=True), json.dumps([Path("é")], default=str, ensure_ascii=False, separators=(",", ":"))
json.dumps({1, 2})`,
  },
  "regular expressions": {
    engine: "dagster",
    setup: "import re",
    cases: lines`
re.sub(r"[^A-Za-z0-9_]", "_", "a-b.é"), re.sub(r"\W+", "_", "é-b c"), re.sub(r"(?<!^)(?=[A-Z])", "_", "FooBar"), re.sub(r"(\w)(?P<n>\d)", r"\g<n>\1\n\\\.", "a1b2", count=1)
re.sub("x*", "-", "axb"), re.sub("|a", "-", "ab"), re.subn(r"\d", lambda m: m[0] * 2, "1a2"), re.sub("$", "!", "a\n"), re.sub("(?m)^", ">", "a\nb\r")
re.split(r"[,;]\s*", "a, b;c"), re.split("(,)|(;)", "a,b", 1), re.split(r"\b", "é b"), re.findall("(a)(b)?", "aab"), re.findall(r"a{,2}]{", "aa]{"), re.findall(r"[\w\-.]+|[^\S\n]", "a-b. \n")
[(m.group(), m.group(1, "b"), m.groups("-"), m.groupdict(), m.span(), m.start(2)) for m in re.finditer("(a)(?P<b>b)?", "😀aab")]
bool(re.match("b", "ab")), bool(re.search("B", "ab", re.I)), bool(re.fullmatch("a|ab", "ab")), bool(re.match("a.b", "a\nb", flags=re.S | re.I)), bool(re.match(r"(a)\1\Z", "aa"))
re.compile(r"a \d + # c" + "\n[ ]", re.VERBOSE).findall("a12 "), re.compile("a").pattern, re.escape("a.b-c d_é"), re.findall(r"\w", "é1", re.A), re.findall(r"[]\x41-\103]", "]B")
re.match("a", "a").group(2)`,
  },
  "functions and collections": {
    engine: "dagster",
    setup: `import copy, functools, math, operator
from collections import Counter, OrderedDict, defaultdict, deque
from itertools import *
def shout(fn):
    @functools.wraps(fn)
    def inner(*args): return fn(*args) + "!"
    return inner
@shout
def hello(name):
    "Greets."
    return name
@functools.lru_cache(maxsize=None)
def fresh(key): return [key]
class Box:
    def __init__(self): self.items = [[1]]
    @functools.cached_property
    def made(self): return []
    @functools.cache
    def twice(self, n): return 2 * n
box, groups, ordered, queue = Box(), defaultdict(list, z=[0]), OrderedDict(a=1, b=2, c=3), deque([1, 2])
for word in ("ab", "cd", "ae"): groups[word[0]].append(word)
ordered.move_to_end("a"); ordered.move_to_end("c", last=False); queue.appendleft(0); queue.append(3)`,
    cases: lines`
hello("a"), hello.__name__, hello.__doc__, hello.__wrapped__("a"), fresh(1) is fresh(1), fresh(1) is fresh(2), box.made is box.made, box.twice(2)
functools.partial(dict, [("a", 1)], b=2)(b=3, c=4), functools.partial(max, 1).args, functools.reduce(operator.or_, [{1: 1}, {2: 2}]), functools.reduce(operator.iadd, [[1], [2]], [])
copy.copy(box).items is box.items, copy.deepcopy(box).items[0] is box.items[0], copy.deepcopy({"a": ([1], {2})}), dict(copy.deepcopy(groups))
dict(groups), groups.get("q"), "q" in groups, len(groups), isinstance(groups, dict), list(groups.copy().items()), list(ordered), ordered.copy().popitem(last=False), queue.popleft(), list(queue)
Counter("abca").most_common(2), Counter(a=2)["b"], dict(Counter({"a": 2}, a=1)), Counter([1, 1]).total(), list(OrderedDict.fromkeys("aba"))
list(chain([1], "ab")), list(chain.from_iterable([[1], [2]])), list(product("ab", [1, 2])), list(product("ab", repeat=2)), list(product()), list(product([1], []))
list(permutations("abc", 2)), list(combinations("abc", 2)), list(combinations_with_replacement("ab", 2)), list(islice(count(5, 2), 1, 6, 2)), list(islice(cycle("ab"), 3)), list(repeat(1, 2))
list(accumulate([1, 2, 3])), list(accumulate([2], operator.mul, initial=3)), list(zip_longest("a", "bc", fillvalue=0)), list(starmap(max, [(1, 2)])), list(pairwise("abc"))
list(takewhile(bool, [1, 0, 1])), list(dropwhile(bool, [1, 0, 1])), list(filterfalse(None, [1, 0])), [(k, list(g)) for k, g in groupby("aAb", str.lower)], [list(g) for _, g in list(groupby("ab"))]
[operator.iadd(x, [2]) is x for x in ([1],)], operator.itemgetter(1, 0)("ab"), operator.attrgetter("items")(box), operator.methodcaller("split", ",")("a,b"), operator.contains([1], 1), operator.lt(1, 2)
math.ceil(-0.5), math.floor(2.5), math.ceil(1e20), math.sqrt(2), math.gcd(12, -18), math.prod([2, 3]), math.log10(1000), math.pow(2, 3), math.isnan(math.nan), math.inf`,
  },
  text: {
    engine: "dagster",
    setup:
      "import base64, hashlib, logging, string, textwrap\nfrom urllib.parse import *\nh = hashlib.sha1(b'a'); h.update(b'b')",
    cases: lines`
string.printable, string.hexdigits, string.capwords(" a  bC"), string.Template("$a $$ $" "{b}c").substitute({"a": 1}, b=2), string.Template("$a $ $b").safe_substitute({"b": 1})
string.Template("$a").substitute()
textwrap.dedent("\n    a\n  \n      b\n    "), textwrap.dedent("\ta\n  b"), textwrap.indent("a\n\nb", "> "), textwrap.wrap(" ab  cd\nef ghi j", 6), textwrap.fill("a b", width=1)
hashlib.md5("é".encode()).hexdigest(), h.hexdigest(), hashlib.new("sha256").digest(), base64.b64encode(b"\xff\xfe"), base64.urlsafe_b64encode(b"\xff\xfe"), base64.b64decode("YQ==")
[(tuple(u), u.hostname, u.port, u.username, u.password, u.geturl()) for u in map(urlparse, ("HTTP://u:p@Host:80/a;b/c;d?q=1#f", "s3://b/k;x", "a/b", "file:///a", "x://[::1]:5"))]
[urlunparse((scheme, "", path, params, "", "")) for scheme in ("file", "s3", "") for path in ("", "a", "/a", "//a") for params in ("", "p")]
tuple(urlsplit("http://a/b;c")), urlparse("http://a/b")._replace(path="c").geturl(), urlunparse(("s3", "b", "k", "", "", "")), urlparse("gs://b/k").netloc
[urljoin("http://a/b/c?q", x) for x in ("d", "../../d", "/d", "//e/f", "?r", "#g", "", "s3://x", "d/./e/..")], urljoin("s3://a/b", "c"), urljoin("http://a", "b")
quote("a b/é~"), quote_plus("a b/"), quote("a/:", safe=":"), unquote("%C3%A9+%zz"), unquote_plus("a+b"), urlencode({"a": [1, "b c"]}, doseq=True), urlencode([("a", None)])
parse_qs("a=1&a=2&b=&c"), parse_qsl("a=b=c&d=", keep_blank_values=True), logging.getLogger("a").name, logging.getLogger().debug("x"), logging.INFO`,
  },
  formats: {
    engine: "dagster",
    setup: `import ast, binascii, configparser, csv, functools, os, sys, unicodedata, zlib
ini = configparser.ConfigParser()
ini.read_string("[DEFAULT]\\nz = 9\\nOn: yes\\n[a b]\\n# note\\nX = 1:2 ; kept\\nlines = one\\n  two\\n\\n[c]\\nz=3")
@functools.singledispatch
def kind(x, suffix=""): return "other" + suffix
@kind.register
def _(x: int | float, suffix=""): return "number" + suffix
kind.register(bool, lambda x: "bool")
kind.register(list)(lambda x: "list")`,
    cases: lines`
ini.sections(), list(ini), ini["a b"]["x"], ini.get("a b", "LINES"), dict(ini["c"]), list(ini["a b"].items()), ini.options("c"), ini.has_section("DEFAULT"), "c" in ini
ini.getint("c", "z"), ini["c"].getboolean("on"), ini["c"].getfloat("q", 2), ini.get("q", "q", fallback=None), ini.has_option("q", "z"), "Z" in ini["c"]
ini.get("q", "z")
ini.get("c", "q")
ini["q"]
list(csv.reader(['a,"b,""c""",', "", '"d\n', 'e"f,g"h\r\n'])), list(csv.reader(["a; 'b;c'"], delimiter=";", quotechar="'", skipinitialspace=True))
list(csv.DictReader(["a,b", "1", "", "1,2,3"])), list(csv.DictReader(["1"], ["x", "y"], restval=0)), list(csv.DictReader([]))
zlib.crc32(b"orders"), binascii.crc32(b"b", zlib.crc32(b"a")), int.from_bytes(b"\x01\xff", "little"), int.from_bytes(b"\xff", "big", signed=True), int.from_bytes(b"123456789")
unicodedata.normalize("NFKD", "é²").encode("ascii", "ignore"), os.path.expandvars("$NOT_SET_HERE/a")
ast.literal_eval(" {'a': [1, -2.5, None], (True,): {-3}} "), sys.version_info >= (3, 8), sys.version_info < (3, 9), sys.version_info > (4,), sys.version_info.major
kind("a"), kind(1, "!"), kind(1.5), kind(True), kind([]), kind(None, suffix="?")`,
  },
} as const;
