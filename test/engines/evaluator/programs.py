# Programs that CPython and the evaluator must agree on. Each starts at a line of dashes, and reports with show().

# --- closures and scopes
def counter():
    n = 0
    def bump(by=1):
        nonlocal n
        n += by
        return n
    return bump
bump = counter()
total = 0
def add():
    global total
    total += bump(2)
add(); add()
late = [lambda: i for i in range(3)]
early = [lambda i=i: i for i in range(3)]
show(total, [f() for f in late], [f() for f in early], [y for x in range(3) if (y := x * 2)], y)
class Scoped:
    total = 100
    def get(self):
        return total
globals()["made"] = 5
show(Scoped().get(), made, __name__ == "__main__")

# --- arguments
def f(a, b=2, /, c=3, *rest, d, e=5, **more):
    return a, b, c, rest, d, e, more
show(f(1, d=4), f(1, 2, 3, 4, 5, d=6, a=7), f(*[1, 2], **{"c": 0, "d": None}))
for bad in (lambda: f(), lambda: f(1, 2, 3, c=1, d=1), lambda: (lambda a: a)(1, 2), lambda: (lambda: 0)(z=1)):
    try:
        bad()
    except TypeError:
        show("TypeError")

# --- decorators
import functools, inspect
def tagged(tag):
    def wrap(fn):
        @functools.wraps(fn)
        def inner(*args, **kwargs):
            return tag, fn(*args, **kwargs)
        inner.tag = tag
        return inner
    return wrap
@tagged("a")
@tagged("b")
def f(x: int, y="z"):
    """Doc."""
    return x
show(f(1), f.__name__, f.__doc__, f.tag, list(inspect.signature(f).parameters), functools.partial(f, 3)())

# --- classes
class A:
    kinds = []
    def __init_subclass__(cls, kind="none", **kwargs):
        super().__init_subclass__(**kwargs)
        A.kinds.append((cls.__name__, kind))
    def __init__(self, v):
        self._v = v
    def who(self):
        return ["A"]
    @property
    def v(self):
        return self._v
    @v.setter
    def v(self, new):
        self._v = new * 2
    @classmethod
    def make(cls):
        return cls(1)
    @staticmethod
    def twice(x):
        return x * 2
class B(A, kind="b"):
    def who(self):
        return ["B"] + super().who()
class C(A):
    def who(self):
        return ["C"] + super().who()
    @classmethod
    def make(cls):
        return super().make()
class D(B, C):
    def __getattr__(self, name):
        if name.startswith("x"):
            return name
        raise AttributeError(name)
d = D.make()
d.v = 4
show(d.who(), d.v, d.twice(2), A.kinds, [c.__name__ for c in D.__mro__], d.xy, hasattr(d, "y"), getattr(d, "y", None))
show(vars(d), isinstance(d, C), issubclass(B, C), type(d) is D, [c.__name__ for c in A.__subclasses__()])
show([n for n in dir(d) if not n.startswith("_")], type("T", (A,), {"z": 1})(0).z)

# --- special methods
class V:
    def __init__(self, n): self.n = n
    def __add__(self, o): return V(self.n + o.n) if isinstance(o, V) else NotImplemented
    def __radd__(self, o): return V(self.n + o)
    def __eq__(self, o): return isinstance(o, V) and self.n == o.n
    def __hash__(self): return hash((self.n,))
    def __lt__(self, o): return self.n < o.n
    def __repr__(self): return f"V({self.n})"
    def __len__(self): return self.n
    def __getitem__(self, i):
        if i >= self.n: raise IndexError
        return i
    def __call__(self, x): return x * self.n
    def __invert__(self): return V(-self.n)
show(sum([V(1), V(2)]), sorted([V(3), V(1)]), V(2) > V(1), len({V(1), V(1)}), bool(V(0)), list(V(3)), 2 in V(3), V(2)(4), ~V(1))

# --- metaclasses and subclasses of built-in types
class Single(type):
    made = {}
    def __call__(cls, *args):
        if cls not in Single.made:
            Single.made[cls] = super().__call__(*args)
        return Single.made[cls]
class Registered(type):
    names = []
    def __new__(mcs, name, bases, namespace):
        namespace["label"] = name.lower()
        Registered.names.append(name)
        return super().__new__(mcs, name, bases, namespace)
class One(metaclass=Single):
    def __init__(self, v): self.v = v
class Two(metaclass=Registered): ...
class Three(Two): ...
class Attrs(dict):
    def __init__(self, **values):
        super().__init__(**values)
    def __getattr__(self, name): return self[name]
    def __missing__(self, key): return key * 2
class Name(str):
    def __new__(cls, text): return super().__new__(cls, text.upper())
class Stack(list):
    def top(self): return self[-1]
s = Stack([1]); s.append(2); s += [3]
show(One(1) is One(2), One(3).v, Three.label, Registered.names, Attrs(a=1).a, Attrs()["z"], {**Attrs(b=2)})
show(Name("a") + "b", f"{Name('c')}", {"A": 1}[Name("a")], s.top(), len(s), s == [1, 2, 3])

# --- dataclasses
from dataclasses import dataclass, field, asdict, replace, fields, InitVar
from typing import ClassVar
@dataclass(frozen=True, order=True)
class P:
    x: int
    y: int = 2
@dataclass
class Q:
    name: str
    kind: ClassVar[str] = "q"
    points: list = field(default_factory=list)
    upper: str = field(init=False)
    scale: InitVar[int] = 1
    def __post_init__(self, scale):
        self.upper = self.name.upper() * scale
@dataclass(kw_only=True)
class R(Q):
    extra: bool = False
show(P(1), P(1) == P(1, 2), P(1) < P(2), {P(1): 1}[P(1)], replace(P(1), y=5), asdict(Q("a", [P(0)], 2)), R("r", extra=True))
show([f.name for f in fields(R)], P.y)

# --- enums
from enum import Enum, IntEnum, StrEnum, Flag, auto
class Color(Enum):
    RED = auto()
    GREEN = auto()
    CRIMSON = 1
    @property
    def lower(self): return self.name.lower()
class Env(str, Enum):
    DEV = "dev"
    name = "n"
class Tier(StrEnum):
    GOLD = auto()
class Level(IntEnum):
    LOW = 1
class Planet(Enum):
    EARTH = (1, 2)
    def __init__(self, mass, radius): self.mass = mass
class Mode(Flag):
    R = auto()
    W = auto()
show(list(Color), Color(2), Color["RED"].lower, Color.CRIMSON is Color.RED, str(Color.RED), len(Color), list(Color.__members__))
show(Env.DEV == "dev", f"{Env.DEV}", Env.DEV.value, "x" + Env.DEV, Env("dev").name, {"dev": 1}[Env.DEV], "_".join(Env), Env.DEV.upper())
show(f"{Tier.GOLD}", str(Tier.GOLD), Level.LOW + 1, f"{Level.LOW:02}", Planet.EARTH.mass, Mode.R in Mode.R | Mode.W, Enum("E", "A B").B.value)

# --- named tuples and typing
from collections import namedtuple
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict, Optional, Literal, Generic, TypeVar, cast, get_args
Point = namedtuple("Point", "x, y", defaults=[0])
class Spec(NamedTuple):
    name: str
    size: Optional[int] = None
    def label(self): return self.name * 2
class Row(TypedDict):
    a: int
class Box(Generic[TypeVar("T")]):
    def __init__(self, v): self.v = v
name, size = Spec("a")
show(Point(1), Point(1, 2)._replace(x=0)._asdict(), Spec("b", 0).size, Spec("c").label(), name, size, Point(1) == (1, 0), Spec._fields)
show(Row(a=1), Box[int](3).v, cast(int, "x"), get_args(Literal["a", "b"]), isinstance({}, Mapping), isinstance(1, Sequence), isinstance(1, int | None))

# --- pydantic
from enum import Enum
from pathlib import Path
from typing import Optional
from pydantic import BaseModel, Field, field_validator, model_validator
class Kind(str, Enum):
    FULL = "full"
class Table(BaseModel):
    name: str
    kind: Kind = Kind.FULL
    size: int = Field(0, alias="rows")
    tags: list[str] = []
    @field_validator("name")
    @classmethod
    def lower(cls, v): return v.lower()
class Source(BaseModel):
    tables: list[Table] = Field(default_factory=list)
    main: Optional["Table"] = None
    folder: Path | None = None
    @model_validator(mode="after")
    def choose(self):
        self.main = self.main or self.tables[0]
        return self
s = Source.model_validate({"tables": [{"name": "A", "kind": "full", "rows": "3"}], "folder": "a/b"})
s.main.tags.append("x")
show(s.main, s.folder.name, Table(name="b").model_dump(mode="json"), s.main.model_copy(update={"name": "z"}).name, list(Table.model_fields))
class Draft(Table):
    def __init__(self, **values): raise ValueError
draft = Draft.model_construct(name="KEPT", rows="3")
show(draft.name, draft.size, draft.tags, hasattr(draft, "other"))

# --- generators
from itertools import islice
log = []
def numbers():
    n = 0
    while True:
        log.append(n)
        yield n
        n += 1
def inner():
    yield 1
    return "done"
def outer():
    result = yield from inner()
    yield result
g = numbers()
show(next(g), log[:], list(islice(g, 2)), log, list(outer()), next((x for x in g if x > 5)), next(iter([]), None), list(zip("ab", numbers())))

# --- exceptions
import contextlib
class Oops(ValueError):
    def __init__(self, code):
        super().__init__(f"code {code}")
        self.code = code
def risky():
    try:
        try:
            {}["k"]
        except KeyError as e:
            raise Oops(3) from e
    finally:
        show("finally")
try:
    risky()
except (TypeError, ValueError) as e:
    show(str(e), e.code, e.args, repr(e.__cause__))
with contextlib.suppress(ZeroDivisionError):
    1 / 0
try:
    assert [], "empty"
except AssertionError as e:
    show(str(e))
try:
    from .nothing import x
except ImportError:
    show("ImportError")

# --- match
from dataclasses import dataclass
@dataclass
class P:
    x: int
    y: int
def kind(v):
    match v:
        case None: return "none"
        case P(0, y=y): return f"y={y}"
        case {"k": [a, *b], **rest}: return a, b, rest
        case int(n) | float(n) if n > 1: return n
        case "a" | "b" as letter: return letter
        case _: return "other"
show([kind(v) for v in (None, P(0, 1), P(1, 1), {"k": [1, 2], "z": 0}, 2.5, 1, "b", "ab")])

# --- collections and strings
d = {1: "a", True: "b", 1.0: "c", (1, "x"): None, None: 0}
d.setdefault("l", []).append(1)
d.update([("p", 1)], q=2)
l = list(range(6)); l[1:3] = "x"; l[::2] = [7, 8, 9]; del l[-1]; l.insert(-1, 0); l.remove("x"); l.reverse()
show(d, d.pop(None), d.popitem(), d.keys() & {1}, list(reversed(d)), dict.fromkeys("ab"), l, sorted({1, 2}.union([3]) - {1}), {1} < {1, 2})
x = 3.14159
show(f"{x=:.2f} {x!s:>{10}} {{}}", "{a[0]}{b.real}".format(a=[1], b=2), "%(n)s %%" % {"n": 1}, "a-b".translate(str.maketrans("-", "_")))
show("é".encode(), b"ab".decode(), 2 ** 64, divmod(-7, 2), int("ff", 16), hex(255), chr(97), list(map(str.upper, "ab")), " a b ".split(None, 1))

# --- frames, identity and delegation
import inspect, sys
def caller():
    return inspect.stack()[1].function, inspect.currentframe().f_back.f_globals["__name__"], sys._getframe().f_code.co_name
def named():
    return caller()
a, b = [], []
def failing():
    yield 1
    raise KeyError
def delegating():
    try:
        yield from failing()
    except KeyError:
        yield 2
show(named(), len({id(a), id(b), id(a)}), isinstance(sys, list), list(delegating()))

# --- pydantic's validators, each wrapping those before it
from typing import Annotated
from pydantic import AfterValidator, BaseModel, WrapValidator, field_validator, model_validator
class Feed(BaseModel):
    name: str
    hour: int = 0
    zone: Annotated[str, AfterValidator(str.upper), WrapValidator(lambda v, inner: inner(v + "a") + "b")] = "utc"
    @field_validator("name", mode="before")
    @classmethod
    def first(cls, v): return v + "1"
    @field_validator("name", mode="wrap")
    @classmethod
    def second(cls, v, handler, info): return handler(v + "2") + info.field_name
    @field_validator("name")
    @classmethod
    def third(cls, v): return v + "3"
    @field_validator("hour", mode="plain")
    @classmethod
    def unconverted(cls, v): return v * 2
    @model_validator(mode="wrap")
    @classmethod
    def around(cls, data, handler):
        model = handler({**data, "name": data["name"] + "w"})
        model.name += "W"
        return model
    @model_validator(mode="before")
    @classmethod
    def inside(cls, data): return {**data, "name": data["name"] + "b"}
    @model_validator(mode="after")
    def outside(self):
        self.name += "a"
        return self
feed = Feed(name="n", hour="4", zone="cet")
show(feed.name, feed.hour, feed.zone, Feed(name="m").zone)
