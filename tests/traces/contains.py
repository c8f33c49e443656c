"""contains.py EXPECTED: checks that the JSON lines read have all that EXPECTED's have. Keys may be added."""

import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    expected = [json.loads(line) for line in file]
for wanted, found in zip(expected, map(json.loads, sys.stdin), strict=True):
    assert wanted.items() <= found.items(), (wanted, found)
print(len(expected), "lines")
