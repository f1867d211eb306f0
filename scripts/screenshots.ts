/** Retakes the manual's images in real VS Code, from the packaged extension. */
import { cpSync } from "node:fs";
import { join } from "node:path";
import { startVsCode } from "../test/editor/vscode";
import { EXAMPLE } from "../test/support/dagshift";
import { writeProject } from "../test/support/project";

const root = join(writeProject(), "bikeshare");
cpSync(EXAMPLE, root, { recursive: true });
const vscode = await startVsCode({ "editor.lightbulb.enabled": "off", "editor.hover.above": false });
const window = await vscode.openWindow(root, { width: 1360, height: 860 });
const { page } = window;

async function shoot(name: string) {
  // Lets colours and code lenses arrive.
  await page.waitForTimeout(2000);
  await page.screenshot({ path: `docs/images/${name}.png` });
}

await window.openFile("definitions.py");
await window.editor("definitions.py").locator(".squiggly-warning").waitFor();
await window.clickText("definitions.py", "build_schedule_from_partitioned_job");
await window.quickFix("Rewrite as an Airflow DAG");
await window.editor("load_trips.py").waitFor();
await window.command("View: Close All Editors");

await window.openFile("marts.py");
const sidebar = await window.showPanel();
const sash = await page.locator(".part.sidebar").boundingBox();
await page.mouse.move(sash.x + sash.width, 400);
await page.mouse.down();
await page.mouse.move(460, 400);
await page.mouse.up();
await sidebar.getByRole("img", { name: "matches" }).first().waitFor();
await window.clickText("marts.py", "on_cron");
await window.command("Show or Focus Hover");
await page.mouse.move(900, 780);
await shoot("editor");

await window.command("View: Close All Editors");
await window.command("Dagshift: Open the Panel as an Editor Tab");
await window.command("View: Toggle Primary Side Bar Visibility");
const tab = await window.panel("tab");
await tab.locator(".row").first().waitFor();
await shoot("table");
await window.setTheme("Light Modern");
await tab.getByRole("tab", { name: "Timeline" }).click();
await tab.locator(".timeline").first().waitFor();
await shoot("timeline");
await vscode.stop();
