/** Writes docs/rules from the rules. A test fails when it is out of date. */
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { ruleIndex, rulePage } from "../server/src/rules/pages";
import { RULES } from "../server/src/rules/registry";

rmSync("docs/rules", { recursive: true, force: true });
mkdirSync("docs/rules");
writeFileSync("docs/rules/README.md", ruleIndex());
for (const { name } of RULES) writeFileSync(`docs/rules/${name}.md`, rulePage(name));
