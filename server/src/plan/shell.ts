/** One command for a POSIX shell. Each word reaches the program as it is. */
export function shellCommand(...words: string[]): string {
  return words.map((word) => (/^[\w./:=@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");
}

/** `airflow dags ACTION ID`, for an id that may look like an option. */
export function dagCommand(action: string, dagId: string, ...options: string[]): string {
  const rest = dagId.startsWith("-") ? [...options, "--", dagId] : [dagId, ...options];
  return shellCommand("airflow", "dags", action, ...rest);
}

/** A Markdown code block. Its fence is longer than any run of backticks inside. */
export function codeBlock(language: string, lines: readonly string[]): string {
  const code = lines.join("\n");
  const longest = (code.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}
