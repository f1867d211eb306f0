"""Prints the repr of each expression, or the class of what it raises."""

import json
import os
import sys

request = json.load(sys.stdin)
os.chdir(request["folder"])
scope = {"__file__": os.path.join(request["folder"], "cases.py"), "__name__": "cases"}
exec(request["source"], scope)
print(json.dumps([scope[f"case_{index}"] for index in range(request["count"])]))
