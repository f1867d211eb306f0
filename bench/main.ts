/** npm run bench -- [--only cold|edits|memory|scaling|panel] [FOLDER...]: times Dagshift beside its peers, as Markdown tables. */
import { cpus } from "node:os";
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { CLI, NOW } from "../test/support/dagshift";
import { writeProject } from "../test/support/project";
import { addAndRemoveAsset, editBody, editSiteIn, openSite } from "./edits";
import { generatedProject } from "./generate";
import { figure, medianTimes, memoryOf, percentile, printHeading, printRow, timed } from "./measure";
import { panel } from "./panel";
import { astPass, dagsterLoad, pyrightServer, ruffServer } from "./peers";

const { values, positionals } = parseArgs({
  options: { only: { type: "string", multiple: true } },
  allowPositionals: true,
});
const dagshift = (...args: string[]) => [process.execPath, CLI, ...args, "--now", NOW];
const server = dagshift("lsp", "--stdio");
const generated = [100, 1000, 10_000].map((size) => ({
  name: `${figure(size)} assets`,
  folder: generatedProject(size),
}));
const given = positionals.map((folder) => ({ name: basename(resolve(folder)), folder: resolve(folder) }));
const editable = [...generated, ...given].flatMap((project) => {
  const site = editSiteIn(project.folder);
  return site ? [{ ...project, site }] : [];
});
const speedUp = (ours: number, peer: number) => `${(peer / ours).toFixed(1)}x`;

async function cold() {
  printHeading("Cold check (ms)", "Project", "`dagshift check`", "CPython `ast` pass", "Speed-up");
  for (const { name, folder } of [...generated, ...given]) {
    const [ours, peer] = await medianTimes([dagshift("check", folder), astPass(folder)], 7);
    printRow(name, figure(ours), figure(peer), speedUp(ours, peer));
  }
  printHeading("Cold inventory (ms)", "Project", "`dagshift inventory`", "Dagster's own load", "Speed-up");
  for (const { name, folder } of generated.slice(0, 2)) {
    const [ours, peer] = await medianTimes([dagshift("inventory", folder), dagsterLoad()], 7, folder);
    printRow(name, figure(ours), figure(peer), speedUp(ours, peer));
  }
}

async function edits() {
  const columns = ["In a body, p50", "`ruff server`", "Add or remove an asset, p95", "pyright"];
  printHeading("Edit to diagnostics (ms)", "Project", "Lines in the file", ...columns);
  for (const { name, folder, site } of editable) {
    const measure = async (command, edit, count, share) => {
      const client = await openSite(command, folder, site);
      const times = await edit(client, site, count);
      client.process.kill();
      return figure(percentile(times, share));
    };
    printRow(
      name,
      String(site.lines),
      await measure(server, editBody, 400, 0.5),
      await measure(ruffServer(), editBody, 400, 0.5),
      await measure(server, addAndRemoveAsset, 100, 0.95),
      await measure(pyrightServer(), addAndRemoveAsset, 20, 0.95),
    );
  }
}

async function memory() {
  printHeading("Server memory (MB)", "Project", "After 1,000 edits", "After 10,000", "Peak", "pyright's peak");
  for (const { name, folder, site } of editable.filter(
    (project) => given.some((other) => other.name === project.name) || project.name === generated[0].name,
  )) {
    const ours = await openSite(server, folder, site);
    const resident: number[] = [];
    for (let batch = 0; batch < 10; batch++) {
      await editBody(ours, site, 800);
      await addAndRemoveAsset(ours, site, 200);
      resident.push(memoryOf(ours.process.pid).now);
    }
    const peer = await openSite(pyrightServer(), folder, site);
    await addAndRemoveAsset(peer, site, 20);
    printRow(
      name,
      ...[resident[0], resident[9], memoryOf(ours.process.pid).peak, memoryOf(peer.process.pid).peak].map(figure),
    );
    for (const client of [ours, peer]) client.process.kill();
  }
}

async function timesFor({ folder, site }) {
  const commands = {
    check: dagshift("check", folder),
    report: dagshift("report", folder),
    simulate: dagshift("simulate", folder),
    convert: dagshift("convert", folder, "--out", writeProject()),
  };
  const commandTimes = await medianTimes(Object.values(commands), 1);
  const times = Object.fromEntries(Object.keys(commands).map((name, index) => [name, commandTimes[index]]));
  const servers = [];
  for (let round = 0; round < 5; round++) servers.push(await firstRequestTimes(folder, site));
  for (const name of Object.keys(servers[0]))
    times[name] = percentile(
      servers.map((each) => each[name]),
      0.5,
    );
  return times;
}

/** A later request of a kind would be answered from a cache, so each sample needs a server of its own. */
async function firstRequestTimes(folder, site) {
  const client = await openSite(server, folder, site);
  const cursor = client.at(site.path, "on_cron");
  const requests = {
    hover: () => client.request("textDocument/hover", cursor),
    "code actions": () => client.codeActions(site.path, { start: cursor.position, end: cursor.position }),
    "panel table": () => client.request("dagshift/table", {}),
    "panel graph": () => client.request("dagshift/graph", {}),
  };
  const times = {};
  for (const [name, request] of Object.entries(requests)) times[name] = await timed(request);
  client.process.kill();
  return times;
}

async function scaling() {
  const columns = [];
  for (const project of editable.slice(0, generated.length)) columns.push(await timesFor(project));
  printHeading("Ten times the project (ms)", "Work", ...generated.map(({ name }) => name), "Last step");
  for (const work of Object.keys(columns[0])) {
    printRow(work, ...columns.map((times) => figure(times[work])), speedUp(columns[1][work], columns[2][work]));
  }
}

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}`);
for (const [name, section] of Object.entries({ cold, edits, memory, scaling, panel })) {
  if (values.only?.includes(name) ?? true) await section();
}
