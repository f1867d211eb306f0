/** The manual's pages on rules, as Markdown. */
import { UserError } from "../userError";
import { UNUSED_ACCEPT } from "./accept";
import { RULES } from "./registry";
import type { Rule } from "./types";

const SIDES = { dagster: "Dagster", airflow: "Airflow" } as const;
const LANGUAGES: Readonly<Record<string, string>> = {
  py: "python",
  toml: "toml",
  json: "json",
  yaml: "yaml",
  sql: "sql",
};

export function rulePage(name: string): string {
  const sides = RULES.filter((rule) => rule.name === name);
  if (sides.length === 0) throw new UserError(`There is no rule named "${name}". "dagshift explain" lists them.`);
  const accept = `To keep things as they are, write \`# dagshift: accept[${name}] your reason\` above the line.`;
  return `${[`# ${name}`, ...sides.flatMap(section), ...(name === UNUSED_ACCEPT ? [] : [accept])].join("\n\n")}\n`;
}

function section({ side, severities, summary, explanation, example }: Rule): string[] {
  return [
    `## In ${SIDES[side]} code`,
    `${summary} Severity: ${severities.join(" or ")}.`,
    explanation.trim(),
    "### Example",
    ...listing(example.before),
    ...(example.after ? ["Instead:", ...listing(example.after, example.before)] : []),
  ];
}

function listing(files: Readonly<Record<string, string>>, unchanged: Readonly<Record<string, string>> = {}): string[] {
  const isNamed = Object.keys(files).length > 1;
  return Object.entries(files)
    .filter(([path, text]) => unchanged[path] !== text)
    .map(([path, text]) => {
      const language = LANGUAGES[path.split(".").at(-1) ?? ""] ?? "";
      return `${isNamed ? `\`${path}\`\n\n` : ""}\`\`\`${language}\n${text.trim()}\n\`\`\``;
    });
}

export function ruleIndex(): string {
  const lines = Array.from(
    Map.groupBy(RULES, ({ name }) => name),
    ([name, sides]) => {
      const where = sides.map(({ side, severities }) => `${SIDES[side]}: ${severities.join(" or ")}`).join("; ");
      return `| [${name}](${name}.md) | ${where} | ${sides[0]?.summary.replaceAll("|", "\\|")} |`;
    },
  );
  return ["# Rules", "", "| Rule | Code and severity | What it finds |", "| --- | --- | --- |", ...lines, ""].join(
    "\n",
  );
}
