"""Prints CPython's syntax tree of each source, in the shape of ours. A source that does not parse gives null."""

import ast
import json
import re
import sys
import warnings

SYMBOLS = dict(
    Add="+", Sub="-", Mult="*", MatMult="@", Div="/", FloorDiv="//", Mod="%", Pow="**", LShift="<<", RShift=">>",
    BitOr="|", BitXor="^", BitAnd="&", And="and", Or="or", Not="not", UAdd="+", USub="-", Invert="~", Eq="==",
    NotEq="!=", Lt="<", LtE="<=", Gt=">", GtE=">=", Is="is", IsNot="is not", In="in", NotIn="not in",
    Load="Load", Store="Store", Del="Del",
)  # fmt: skip
KINDS = dict(
    keyword="Keyword", alias="Alias", comprehension="Comprehension", withitem="WithItem", match_case="MatchCase",
    TryStar="Try", Interpolation="FormattedValue",
)  # fmt: skip


def literal(value):
    if value is None or value is ...:
        return {"type": "None" if value is None else "Ellipsis", "value": None}
    kind = type(value).__name__
    if kind == "bytes":
        value = value.decode("latin1")
    elif kind == "int":
        value = str(value)
    elif kind in ("float", "complex"):
        value = min(value.imag if kind == "complex" else value, sys.float_info.max)
    return {"type": kind, "value": value}


class Dumper:
    def __init__(self, source):
        self.lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|$)", source)
        self.starts = [0]
        for line in self.lines:
            self.starts.append(self.starts[-1] + len(line.encode("utf-16-le")) // 2)

    def offset(self, line, column):
        before = self.lines[line - 1].encode()[:column].decode(errors="replace")
        return self.starts[line - 1] + len(before.encode("utf-16-le")) // 2

    def parameters(self, args):
        positional = [(each, "positionalOnly") for each in args.posonlyargs] + [(each, "positional") for each in args.args]
        defaults = [None] * (len(positional) - len(args.defaults)) + args.defaults
        rows = [(*each, default) for each, default in zip(positional, defaults)]
        rows += [(args.vararg, "varPositional", None)]
        rows += [(each, "keywordOnly", default) for each, default in zip(args.kwonlyargs, args.kw_defaults)]
        rows += [(args.kwarg, "varKeyword", None)]
        return [
            {"kind": "Parameter", "name": arg.arg, "category": category, "annotation": self.dump(arg.annotation), "default": self.dump(default)}
            for arg, category, default in rows
            if arg
        ]  # fmt: skip

    def dump(self, node):
        if isinstance(node, list):
            return [self.dump(each) for each in node]
        if not isinstance(node, ast.AST):
            return node
        name = type(node).__name__
        if name in SYMBOLS:
            return SYMBOLS[name]
        result = {"kind": KINDS.get(name, name.removeprefix("Async"))}
        for field, value in ast.iter_fields(node):
            if isinstance(value, ast.arguments):
                result["params"] = self.parameters(value)
            elif field not in ("kind", "type_comment", "simple", "str") and name != "Constant":
                result[re.sub("_(.)", lambda match: match[1].upper(), field)] = self.dump(value)
        if name == "Constant":
            result.update(literal(node.value))
        elif name in ("JoinedStr", "TemplateStr"):
            result["values"] = [part for part in result["values"] if part["value"] != ""]
        elif result["kind"] == "FormattedValue":
            result["conversion"] = chr(node.conversion) if node.conversion > 0 else None
        elif result["kind"] == "Try":
            result["isStar"] = name == "TryStar"
        elif result["kind"] in ("FunctionDef", "For", "With", "Comprehension"):
            result["isAsync"] = name.startswith("Async") or bool(result.get("isAsync"))
        elif name in ("TypeVar", "TypeVarTuple", "ParamSpec"):
            result.update(kind="TypeParam", category=name, bound=result.get("bound"), default=result.pop("defaultValue", None))
        if hasattr(node, "lineno"):
            result["at"] = [self.offset(node.lineno, node.col_offset), self.offset(node.end_lineno, node.end_col_offset)]
        return result


def dump_source(source):
    try:
        return Dumper(source).dump(ast.parse(source).body)
    except (SyntaxError, ValueError):
        return None


warnings.simplefilter("ignore")
print(json.dumps([dump_source(source) for source in json.load(sys.stdin)]))
