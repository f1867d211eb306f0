/** Random Python programs. Expressions are mostly well typed; the errors that remain are compared too. */
import * as fc from "fast-check";

const pick = fc.constantFrom;

/** Fills each `<kind>` in one of the templates. */
function templates(tie, ...forms: string[]) {
  const filled = forms.map((form) => {
    const parts = form.split(/<(int|float|str|list|dict|bool|any|spec)>/);
    return fc
      .tuple(...parts.map((part, index) => (index % 2 ? tie(part) : fc.constant(part))))
      .map((pieces) => `(${pieces.join("")})`);
  });
  return fc.oneof(...filled);
}

const grammar = fc.letrec((tie) => {
  const kind = (leaf, ...forms: string[]) =>
    fc.oneof({ maxDepth: 3, depthIdentifier: "expression" }, leaf, { weight: 3, arbitrary: templates(tie, ...forms) });
  return {
    int: kind(
      pick("0", "1", "2", "3", "(-1)", "(-7)", "10", "255", "n", "n", "True", "9007199254740993"),
      ...["+", "-", "*", "//", "%", "&", "|", "^"].map((operator) => `<int> ${operator} <int>`),
      ...[
        "<int> ** 2",
        "<int> << 3",
        "<int> >> 1",
        "-<int>",
        "~<int>",
        "abs(<int>)",
        "len(<str>)",
        "len(<list>)",
        "len(<dict>)",
      ],
      ...[
        "sum(<list>)",
        "max(<list>, default=<int>)",
        "min(<int>, <int>)",
        "int(<float>)",
        "round(<float>)",
        "int(<str>)",
      ],
      ...["<list>[<int> % 4]", "<dict>[<str>]", "<dict>.get(<str>, <int>)", "<str>.find(<str>)", "<str>.count(<str>)"],
      ...["<list>.index(<int>)", "<int> if <bool> else <int>", "<int> or <int>", "f(<int>, b=<int>)", "f(*<list>)"],
    ),
    float: kind(
      pick("0.5", "2.5", "(-1.25)", "0.1", "1e16", "1e-05", "3.0", "2.675"),
      ...[
        "<float> + <int>",
        "<float> * <float>",
        "<int> / <int>",
        "<float> % <float>",
        "<float> // 2",
        "round(<float>, 2)",
      ],
    ),
    str: kind(
      pick("''", "'a'", "'b'", "'a_b_c'", "' Hi there '", "'12'", "'é😀x'", '"it\'s"', "'a\\nb'", "s", "s"),
      ...["upper", "title", "strip", "capitalize", "swapcase"].map((method) => `<str>.${method}()`),
      ...[
        "<str> + <str>",
        "<str> * 2",
        "<str>[<int>:<int>]",
        "<str>[::-1]",
        "<str>[<int> % 3]",
        "<str>.replace(<str>, <str>)",
      ],
      ...[
        "<str>.replace(<str>, <str>, 1)",
        "<str>.rstrip(<str>)",
        "<str>.removeprefix(<str>)",
        "<str>.zfill(6)",
        "<str>.center(9, '*')",
      ],
      ...[
        "'|'.join(<str>.split())",
        "'|'.join(<str>.rsplit(<str>, 1))",
        "'|'.join(<str>.partition(<str>))",
        "'|'.join(<str>.splitlines())",
      ],
      ...[
        "str(<any>)",
        "repr(<any>)",
        "format(<int>, <spec>)",
        "format(<float>, <spec>)",
        "'{1}-{0!r:>9}'.format(<any>, <any>)",
      ],
      "'%s %05d %-6.2f|' % (<any>, <int>, <float>)",
    ),
    spec: pick(
      "'d'",
      "'05d'",
      "'>8'",
      "'*^9'",
      "'+,'",
      "'#x'",
      "'.2f'",
      "'09,.1f'",
      "'.3e'",
      "'g'",
      "'.3'",
      "'.0%'",
      "'_b'",
    ),
    list: kind(
      pick("[]", "[1, 2, 3]", "[3, 1, 2, 1]", "list(l)", "list(l)"),
      ...[
        "[<int>, *<list>]",
        "<list> + <list>",
        "<list>[<int>:<int>]",
        "<list>[<int>::-2]",
        "sorted(<list>, key=lambda v: v % 3, reverse=<bool>)",
      ],
      ...[
        "[v * <int> for v in <list> if v != <int>]",
        "[a + b for a, b in zip(<list>, <list>)]",
        "list(range(<int> % 5, <int> % 9))",
      ],
      ...[
        "[i * v for i, v in enumerate(<list>, 1) for _ in range(2)]",
        "sorted(set(<list>) ^ set(<list>))",
        "list(<dict>.values())",
        "list(g(<list>))",
      ],
    ),
    dict: kind(
      pick("{}", "{'a': 1, 'b': 2}", "dict(d)"),
      "{<str>: <int>, **<dict>}",
      "<dict> | <dict>",
      "{str(v): v for v in <list>}",
      "dict(<dict>, a=<int>)",
    ),
    bool: kind(
      pick("True", "False", "(n > 1)"),
      ...[
        "<int> < <int> <= <int>",
        "<any> == <any>",
        "<list> < <list>",
        "<str> in <str>",
        "<int> in <list>",
        "<str> not in <dict>",
        "not <any>",
      ],
      ...[
        "<bool> and <bool>",
        "<str>.startswith(<str>)",
        "<str>.isdigit()",
        "all(v > 1 for v in <list>)",
        "isinstance(<any>, (int, str))",
      ],
    ),
    any: fc.oneof(
      tie("int"),
      tie("float"),
      tie("str"),
      tie("list"),
      tie("dict"),
      tie("bool"),
      pick("None", "(1, 'a')"),
    ),
  };
}) as Record<string, fc.Arbitrary<string>>;

const indent = (text: string) => text.replace(/^/gm, "    ");

const simple = fc.oneof(
  grammar.any.map((value) => `show(${value})`),
  grammar.any.map((value) => `yield ${value}`),
  grammar.int.map((value) => `n = ${value} % 11`),
  grammar.str.map((value) => `s = ${value}[:9]`),
  grammar.int.map((value) => `l.append(${value})`),
  grammar.list.map((value) => `n, *l = ${value}[:5]`),
  fc.tuple(grammar.str, grammar.int).map(([key, value]) => `d[${key}] = ${value}`),
  grammar.list.map((value) => `yield from ${value}`),
  pick("raise KeyError(s)", "return n", "n += 1", "l.sort()", "show(l.pop())", "del l[:1]"),
);

function block(depth: number, inLoop: boolean): fc.Arbitrary<string> {
  const leaves = inLoop ? [simple, simple, pick("break", "continue")] : [simple];
  if (depth === 0)
    return fc.array(fc.oneof(...leaves), { minLength: 1, maxLength: 2 }).map((lines) => indent(lines.join("\n")));
  const body = block(depth - 1, inLoop);
  const statement = fc.oneof(
    ...leaves,
    fc.tuple(grammar.bool, body, body).map(([test, a, b]) => `if ${test}:\n${a}\nelse:\n${b}`),
    fc
      .tuple(grammar.list, block(depth - 1, true), body)
      .map(([items, a, b]) => `for n in ${items}[:3]:\n${a}\nelse:\n${b}`),
    block(depth - 1, true).map((a) => `k${depth} = 0\nwhile (k${depth} := k${depth} + 1) < 3:\n${a}`),
    fc
      .tuple(body, pick("Exception", "LookupError", "(ValueError, TypeError)"), body, body, body)
      .map(
        ([a, type, b, c, d]) =>
          `try:\n${a}\nexcept ${type} as e:\n    show(type(e).__name__)\n${b}\nelse:\n${c}\nfinally:\n${d}`,
      ),
    body.map((a) => `with managed():\n${a}`),
    fc
      .tuple(grammar.any, body, body)
      .map(
        ([subject, a, b]) =>
          `match ${subject}:\n${indent(`case [n, *_] if n > 1:\n${a}\ncase str() | {'a': 1}:\n${b}`)}`,
      ),
  );
  return fc.array(statement, { minLength: 1, maxLength: 4 }).map((lines) => indent(lines.join("\n")));
}

const PRELUDE = `
from contextlib import contextmanager
def f(a, b=5, *rest):
    return a - b + len(rest)
def g(items):
    for item in items:
        if item % 2:
            yield item
@contextmanager
def managed():
    show("enter")
    try:
        yield
    except IndexError:
        show("swallowed")
    finally:
        show("exit")
n, s, l, d = 2, "a", [4, 5], {"a": 3}
`;

const guarded = (statement: string) =>
  `try:\n${indent(statement)}\nexcept Exception as e:\n    show(type(e).__name__)\n`;

export const expressionPrograms = fc
  .array(grammar.any, { minLength: 20, maxLength: 20 })
  .map((values) => PRELUDE + values.map((value) => guarded(`show(${value})`)).join(""));

export const statementPrograms = block(3, false).map(
  (body) =>
    `${PRELUDE}def main(n, s, l, d):\n${body}\n    yield n, s, l, d\n${guarded("for item in main(n, s, l, d):\n    show(item)")}`,
);
