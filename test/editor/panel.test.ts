import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { copyOfExample } from "../support/dagshift";
import { eventually, THEMES, useVsCode } from "./vscode";

const MARKUP = "<img src=x onerror=alert(1)>";

async function violationsIn(panel) {
  await panel.evaluate(axe.source);
  const { violations } = await panel.evaluate("axe.run()");
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}

describe("the panel in VS Code", () => {
  const openWindow = useVsCode();

  it("goes to the source, follows the cursor, works by keyboard and keeps its state", async () => {
    const root = copyOfExample();
    const window = await openWindow(root);
    const panel = await window.showPanel();
    const { keyboard } = window.page;
    const names = () => panel.locator(".row .name strong").allInnerTexts();

    await panel.getByRole("textbox", { name: "Search rows" }).fill("rebalancing_plan");
    await panel.getByRole("combobox", { name: "Class" }).selectOption("JUDG");
    await eventually(async () => assert.deepEqual(await names(), ["rebalancing_plan"]));
    await panel.locator(".row-summary").focus();
    await keyboard.press("Enter");
    await window.editor("marts.py").waitFor();
    await panel.getByRole("heading", { name: "Alternatives" }).waitFor();

    await window.command("View: Show Explorer");
    await window.showPanel();
    assert.equal(await panel.getByRole("textbox", { name: "Search rows" }).inputValue(), "rebalancing_plan");

    await panel.getByRole("button", { name: "Accept", exact: true }).click();
    await window.page.locator(".quick-input-box input").fill("the depot reads it at noon");
    await keyboard.press("Enter");
    await panel.getByText("on-cron-inversion: the depot reads it at noon").waitFor();
    assert.doesNotMatch(readFileSync(join(root, "src/bikeshare/ingest.py"), "utf8"), /dagshift:/);

    await window.clickText("marts.py", "Trips per station");
    await eventually(async () =>
      assert.match(await panel.locator(".row[aria-current=true] .name").innerText(), /station_usage/),
    );
    await panel.locator(".row-summary").first().focus();
    await keyboard.press("ArrowDown");
    assert.ok(
      await panel
        .locator(".row-summary")
        .nth(1)
        .evaluate((row) => row === row.ownerDocument.activeElement),
    );

    await panel.getByRole("tab", { name: "Table" }).focus();
    await keyboard.press("ArrowRight");
    await panel
      .locator(".trigger", { hasText: "rebalancing_plan" })
      .getByText(/\d+ extra/)
      .waitFor();
  });

  it("passes axe in every view, theme and width, and shows names as text", async () => {
    const root = copyOfExample();
    appendFileSync(join(root, "src/bikeshare/marts.py"), `\n\nspec = dg.AssetSpec("${MARKUP}")\n`);
    const window = await openWindow(root);
    const panels = [await window.showPanel()];
    await window.command("Dagshift: Open the Panel as an Editor Tab");
    panels.push(await window.panel("tab"));
    const views = { Table: ".details", Timeline: ".timeline", Graph: ".node", Reference: "section .equivalence" };
    for (const panel of panels) {
      await panel.getByText(MARKUP).first().waitFor();
      await panel.locator(".row-summary", { hasText: /rebalancing_plan\s+condition/ }).click();
    }
    await window.command("Dagshift: Open the Panel as an Editor Tab");
    await window.command("View: Close Editors in Other Groups");

    for (const [theme, kind] of Object.entries(THEMES)) {
      await window.setTheme(theme);
      for (const panel of panels) {
        await panel.locator(`body[data-vscode-theme-kind=${kind}]`).waitFor();
        for (const [view, content] of Object.entries(views)) {
          await panel.getByRole("tab", { name: view }).click();
          if (view === "Reference") await panel.getByRole("textbox").fill("on_cron");
          await panel.locator(content).first().waitFor();
          assert.deepEqual(await violationsIn(panel), [], `${view} in ${theme}`);
          assert.equal(await panel.locator("img").count(), 0);
        }
      }
    }
  });
});
