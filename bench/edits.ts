import { readFileSync } from "node:fs";
import { DEFAULT_SETTINGS } from "../server/src/settings/settings";
import { pythonFilesIn } from "../server/src/workspace/files";
import { LspClient } from "../test/support/lspClient";
import { timed } from "./measure";

const ASSET_DECORATOR = /^@((?:\w+\.)?asset)\b/m;
const WANTED_LINES = 750;

export interface EditSite {
  path: string;
  lines: number;
  /** Where a statement of an asset's body starts, and how it is indented. */
  bodyOffset: number;
  indent: string;
  decorator: string;
  decoratorOffset: number;
}

/** The file of assets that is nearest to 750 lines long. */
export function editSiteIn(folder: string): EditSite | undefined {
  const sites = pythonFilesIn(folder, DEFAULT_SETTINGS).flatMap((path) => {
    const text = readFileSync(path, "utf8");
    const decorator = ASSET_DECORATOR.exec(text);
    const statement = decorator && /^( +)(return|yield) /m.exec(text.slice(decorator.index));
    if (!statement) return [];
    const lines = text.split("\n").length;
    const bodyOffset = decorator.index + statement.index;
    return [
      { path, lines, bodyOffset, indent: statement[1], decorator: decorator[1], decoratorOffset: decorator.index },
    ];
  });
  return sites.toSorted((a, b) => Math.abs(a.lines - WANTED_LINES) - Math.abs(b.lines - WANTED_LINES))[0];
}

export async function openSite(command: string[], folder: string, site: EditSite) {
  const client = await new LspClient(command, [folder]).initialize();
  await client.open(site.path);
  return client;
}

/** Inserts a text and takes it out again, in turn. Each time runs from sending the edit to getting its diagnostics. */
async function toggle(
  client: LspClient,
  path: string,
  offset: number,
  textFor: (round: number) => string,
  edits: number,
) {
  const times: number[] = [];
  for (let round = 0; round < edits / 2; round++) {
    const text = textFor(round);
    times.push(await timed(() => client.splice(path, offset, offset, text)));
    times.push(await timed(() => client.splice(path, offset, offset + text.length, "")));
  }
  return times;
}

export function editBody(client: LspClient, site: EditSite, edits: number) {
  return toggle(client, site.path, site.bodyOffset, (round) => `${site.indent}print(${round})\n`, edits);
}

export function addAndRemoveAsset(client: LspClient, site: EditSite, edits: number) {
  const definition = (round) => `@${site.decorator}\ndef added_${round}():\n    return ${round}\n\n\n`;
  return toggle(client, site.path, site.decoratorOffset, definition, edits);
}
