"""parse_export.py FORMAT FILE: reads an export with Python's own parsers, checks its structure, and prints its gist."""

import collections
import csv
import html.parser
import json
import sys
import urllib.parse
import xml.etree.ElementTree as ElementTree


def perfetto(text):
    events = json.loads(text)["traceEvents"]
    names = {(event["pid"], event["tid"]): event["args"]["name"] for event in events if event["name"] == "thread_name"}
    slices = collections.defaultdict(list)
    for event in events:
        if event["ph"] == "X":
            slices[event["pid"], event["tid"]].append(event)
    for track, members in slices.items():
        members.sort(key=lambda event: event["ts"])
        assert all(a["ts"] + a["dur"] <= b["ts"] + 0.002 for a, b in zip(members, members[1:])), "slices overlap"
        for name, count in sorted(collections.Counter(event["name"] for event in members).items()):
            print(names[track].split()[0], name, count)
    starts = {(*track, event["ts"]) for track, members in slices.items() for event in members}
    ends = {phase: {event["id"]: event for event in events if event["ph"] == phase} for phase in "sf"}
    assert ends["s"].keys() == ends["f"].keys()
    assert all((end["pid"], end["tid"], end["ts"]) in starts for side in ends.values() for end in side.values())
    print("arrows", len(ends["s"]))
    print("memory", *(event["args"]["bytes"] for event in events if event["ph"] == "C"))
    for event in events:
        if event["ph"] == "i":
            print(event["name"], event["args"]["message"])


def table(text):
    rows = list(csv.DictReader(text.splitlines(keepends=True), strict=True))
    for row in rows:
        assert None not in row and None not in row.values(), row
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in row.values()), row
        if row["type"] != "call":
            print(row["type"], row["status"], row["site"], row["detail"])
    print("timed", sum(bool(row["kernel"] and row["device_end_ns"]) for row in rows))


def junit(text):
    root = ElementTree.fromstring(text)
    names = [element.attrib["name"] for element in root.iter() if "name" in element.attrib]
    assert len(names) == len(set(names)), names
    for suite in root:
        assert int(suite.attrib["tests"]) == len(suite.findall("testcase"))
        assert int(suite.attrib["failures"]) == len(suite.findall("testcase/failure"))
        for case in suite:
            print(case[0].tag, case.attrib["name"], case[0].get("message", ""))


def sarif(text):
    log = json.loads(text)
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    for result in run["results"]:
        assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
        place = result["locations"][0]["physicalLocation"]
        path = urllib.parse.unquote(urllib.parse.urlparse(place["artifactLocation"]["uri"]).path)
        assert path and not {".", ".."} & set(path.split("/")), path
        print(result["level"], result["ruleId"], path, place["region"]["startLine"], result["message"]["text"].format())


def jsonl(text):
    for line in map(json.loads, text.splitlines()):
        if line["type"] == "finding":
            print(line["rule"], line["site"], line["message"])


class Page(html.parser.HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag != "img" and not {"src", "href", "onerror"} & dict(attributes).keys(), (tag, attributes)

    def handle_data(self, data):
        if self.lasttag not in ("script", "style"):
            print(data, end=" ")


if __name__ == "__main__":
    with open(sys.argv[2], encoding="utf-8", newline="") as file:
        content = file.read()
    assert not set(content) & set("\033\x9b\u2028\u202e"), "a control character came through"
    readers = {"perfetto": perfetto, "csv": table, "junit": junit, "sarif": sarif, "jsonl": jsonl, "html": Page().feed}
    readers[sys.argv[1]](content)
