/** Text that stays text in Markdown, inside a table cell too. */
export function markdownText(text: string): string {
  return text.replace(/[\\`*[\]<>|&~#$!]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, "\\$&").replace(/\s*[\r\n]\s*/g, " ");
}

/** A code span. Its fence is longer than any run of backticks inside. */
export function markdownCode(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const fence = "`".repeat(longestRun + 1);
  const padding = longestRun > 0 ? " " : "";
  return text === "" ? "" : `${fence}${padding}${text.replace(/\s*[\r\n]\s*/g, " ")}${padding}${fence}`;
}

export function htmlText(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Names come from the project's code: a line break or escape in one must not start a line or command of its own. */
export function terminalText(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) =>
    JSON.stringify(character)
      .slice(1, -1)
      .replace(/\p{Cc}/u, "?"),
  );
}
