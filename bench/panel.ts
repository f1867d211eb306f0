import { execFileSync } from "node:child_process";
import { startVsCode } from "../test/editor/vscode";
import { generatedProject } from "./generate";
import { figure, percentile, printHeading, printRow, timed } from "./measure";

const ASSETS = 3750;
const SEARCHES = ["a", "asset_1", "asset_12_", "eager", "on_cron 5", "domain_9", "nothing like it", ""];

/** Runs in the panel: from a keystroke in the search box to the frame after the one that shows its result. */
const timeSearch = (text: string) => `new Promise((resolve) => {
  const box = document.querySelector(".search");
  const start = performance.now();
  box.value = ${JSON.stringify(text)};
  box.dispatchEvent(new Event("input"));
  requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
})`;

/** The panel in real VS Code, once the server has read the project. */
export async function panel() {
  execFileSync("npm", ["run", "package"]);
  const vscode = await startVsCode();
  const window = await vscode.openWindow(generatedProject(ASSETS));
  const status = await window.page
    .locator(".statusbar")
    .getByText(/Airflow 0\//)
    .innerText();
  await window.page.waitForTimeout(3000);
  let frame;
  const opening = await timed(async () => {
    await window.page.locator(".activitybar [aria-label^='Dagshift']").first().click();
    frame = await window.panel("sidebar");
    while ((await frame.locator(".row").count()) === 0) await window.page.waitForTimeout(10);
  });
  const searches = [];
  for (const text of SEARCHES) searches.push(await frame.evaluate(timeSearch(text)));
  await vscode.stop();
  printHeading("The panel (ms)", "Rows", "Opening", "Filtering, median", "Filtering, slowest");
  printRow(...[Number(status.split("/")[1]), opening, percentile(searches, 0.5), percentile(searches, 1)].map(figure));
}
