import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

describe("highlighting inside Python", () => {
  let grammar;

  before(async () => {
    await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")).buffer);
    const injections = readJson("package.json").contributes.grammars;
    const registry = new textmate.Registry({
      onigLib: Promise.resolve(oniguruma),
      loadGrammar: async (scope) =>
        readJson(
          injections.find(({ scopeName }) => scopeName === scope)?.path ??
            require.resolve("tm-grammars/grammars/python.json"),
        ),
      getInjections: (scope) => (scope === "source.python" ? injections.map(({ scopeName }) => scopeName) : []),
    });
    grammar = await registry.loadGrammar("source.python");
  });

  /** The pieces of a line that we colour, each with the last part of its scope's name. */
  function coloured(line) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, textmate.INITIAL);
    const afterwards = grammar.tokenizeLine("import os", ruleStack).tokens[0].scopes;
    assert.deepEqual(afterwards, ["source.python", "keyword.control.import.python"], "the next line is plain Python");
    return tokens
      .filter(({ scopes }) => /^(?!string|meta|punctuation).*\.dagshift$/.test(scopes.at(-1)))
      .map(
        ({ startIndex, endIndex, scopes }) => `${line.slice(startIndex, endIndex)} ${scopes.at(-1).split(".").at(-2)}`,
      );
  }

  it("tells the five fields of a cron apart", () => {
    assert.deepEqual(coloured(`on_cron("*/15 6-9,18 L JAN 1#2")`), [
      "*/15 minute",
      "6-9,18 hour",
      "L day-of-month",
      "JAN month",
      "1#2 day-of-week",
    ]);
    assert.deepEqual(coloured(`CRON = '@daily'`), ["@daily cron"]);
  });

  it("leaves other strings alone", () => {
    for (const line of [
      `x = "1 2 3 4 5"`,
      `x = "a * b * c"`,
      `x = "key:a and b"`,
      `f(selection=names)`,
      `# 0 6 * * *`,
    ]) {
      assert.deepEqual(coloured(line), [], line);
    }
  });

  it("colours asset selections", () => {
    assert.deepEqual(
      coloured(`job = define_asset_job("j", selection="2+key:orders and not roots(group:raw)", tags="a+")`),
      ["2+ traversal", "key attribute", "and selection", "not selection", "roots selection", "group attribute"],
    );
    assert.deepEqual(coloured(`f(selection=['*a', b, "c+"], other=["d+"])`), ["* traversal", "+ traversal"]);
    assert.deepEqual(coloured(`AssetSelection.from_string("tag:tier=gold")`), ["tag attribute"]);
  });

  it("colours our comments", () => {
    assert.deepEqual(coloured("x = 1  # dagshift: accept[on-cron-inversion] early runs are harmless"), [
      "dagshift: directive",
      "accept directive",
      "on-cron-inversion rule",
    ]);
    assert.deepEqual(coloured("# dagshift: translates nightly"), [
      "dagshift: directive",
      "translates directive",
      "nightly definition",
    ]);
    assert.deepEqual(coloured("# we run dagshift: external tools"), []);
  });
});
