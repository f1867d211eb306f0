import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { loadParser } from "../../../server/src/python/syntax/parser";
import { Unknown } from "../../../server/src/python/values";
import { writeProject } from "../../support/project";
import { evaluate } from "./evaluate";

const IMPORTS = `import copy, glob, itertools, json, os, pendulum, re, textwrap, yaml, mystery
from collections import Counter
from datetime import *
from pathlib import Path
from zoneinfo import ZoneInfo
`;
const valueOf = (expression, files = {}) => evaluate(`${IMPORTS}x = ${expression}`, files).variable("x");

function assertUnknown(expression, reason, files = {}) {
  const value = valueOf(expression, files);
  assert.ok(value instanceof Unknown, `${expression} is known`);
  assert.match(value.reason, reason);
}

describe("Python's libraries", () => {
  before(loadParser);

  it("take the time from the analysis clock, and remember that they did", () => {
    const time = valueOf("datetime.now(ZoneInfo('Asia/Tokyo')) - timedelta(days=1)");
    assert.deepEqual(
      [time.instant, time.zone.name, time.fromClock],
      [Date.parse("2027-01-13T03:04:05Z"), "Asia/Tokyo", true],
    );
    assert.equal(
      valueOf("f\"{date.today()} {pendulum.yesterday('America/Chicago')}\""),
      "2027-01-14 2027-01-12 00:00:00-06:00",
    );
    assert.equal(valueOf("datetime(2024, 1, 1)").fromClock, false);
  });

  it("see nothing outside the workspace", () => {
    const outside = writeProject({ "note.txt": "text" });
    const [folder, file] = [outside, join(outside, "note.txt")].map((path) => JSON.stringify(path));
    for (const expression of [
      `open(${file}).read()`,
      `Path(${file}).exists()`,
      `os.listdir(${folder})`,
      `os.walk(${folder})`,
      "glob.glob('../*')",
    ]) {
      assertUnknown(expression, /outside the workspace/);
    }
  });

  it("write nothing", () => {
    const { folder, variable } = evaluate("import os\nos.makedirs('made')\nx = open('out.txt', 'w').write('a')");
    assert.match(variable("x").reason, /writing a file/);
    assert.deepEqual(
      ["made", "out.txt"].filter((name) => existsSync(join(folder, name))),
      [],
    );
  });

  it("give an unknown, with its reason, for what they cannot compute", () => {
    assertUnknown("ZoneInfo('Mars/Olympus')", /Mars\/Olympus/);
    assertUnknown("datetime.now(ZoneInfo('Europe/Paris')).strftime('%Z')", /abbreviation/);
    assertUnknown("json.loads('1.5', parse_float=str)", /parse_float/);
    assertUnknown("json.loads('[' * 5000)", /200 deep/);
    assertUnknown("yaml.safe_load('[' * 5000)", /YAML could not be read/);
    assertUnknown("yaml.safe_load('a: !env HOME')['a']", /!env/);
    assertUnknown("re.match('(?:(a)|b)*', 'ab')", /regular expression/);
    assertUnknown("textwrap.fill('a-b c-d', 4)", /wrapping/);
    assertUnknown("open('a.txt', encoding='latin-1').read()", /UTF-8/, { "a.txt": Uint8Array.of(0xe9) });
  });

  it("pass on what is unknown", () => {
    for (const expression of [
      "Path('a') / mystery.name",
      "os.path.join('a', mystery.name)",
      "json.dumps({'a': [mystery.name]})",
      "date(2024, 1, 1) + mystery.delta",
      "len(list(itertools.chain([1], mystery.items)))",
      "len(list(itertools.product([1], mystery.items)))",
      "Counter(mystery.items)['a']",
      "len(copy.deepcopy([*mystery.items]))",
      "re.sub('a', 'b', mystery.name)",
      "timedelta(**mystery.options)",
    ]) {
      assertUnknown(expression, /mystery/);
    }
  });

  it("stop endless work, and go on to the next statement", () => {
    for (const expression of [
      "re.match('(a+)+$', 'a' * 60 + 'b')",
      "list(itertools.count())",
      "list(itertools.permutations(range(30)))",
    ]) {
      const { variable } = evaluate(`${IMPORTS}x = ${expression}\ny = 1`);
      assert.ok(variable("x") instanceof Unknown, expression);
      assert.equal(variable("y"), 1);
    }
  }).timeout(30_000);
});
