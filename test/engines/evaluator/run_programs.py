"""Runs each program on standard input, and answers with the repr of every item of its `out` list."""

import json
import sys
import types

answers = []
for source in json.load(sys.stdin):
    module = sys.modules["main"] = types.ModuleType("main")
    exec(source, module.__dict__)
    answers.append(module.out)
print(json.dumps(answers))
