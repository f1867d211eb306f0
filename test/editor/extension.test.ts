import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { copyOfExample } from "../support/dagshift";
import { writeProject } from "../support/project";
import { eventually, useVsCode } from "./vscode";

describe("the packaged extension in VS Code", () => {
  const openWindow = useVsCode();

  it("squiggles a trap, rewrites it, shows it in the panel, and undoes it", async () => {
    const root = copyOfExample();
    const dag = join(root, "airflow_project/dags/rebalancing_plan.py");
    const window = await openWindow(root);
    await window.openFile("marts.py");
    const squiggles = window.editor("marts.py").locator(".squiggly-warning");
    await squiggles.first().waitFor();
    await window.editor("marts.py").getByText("DAG rebalancing_plan · JUDG").waitFor();
    const before = await squiggles.count();

    const panel = await window.showPanel();
    const row = panel.locator(".row", { hasText: /rebalancing_plan\s+condition/ });
    assert.match(await row.innerText(), /on_cron[^]*CronTriggerTimetable/);
    await row.getByRole("img", { name: "not translated" }).waitFor();

    await window.clickText("marts.py", "on_cron");
    await window.quickFix("Rewrite as an Airflow DAG");
    await window.editor("rebalancing_plan.py").waitFor();
    assert.ok(await window.editor("marts.py").isVisible(), "the DAG opens beside its source");
    await row.getByRole("img", { name: "matches" }).waitFor();
    await eventually(async () => assert.equal(await squiggles.count(), before - 1));
    await eventually(() => assert.match(readFileSync(dag, "utf8"), /Fewer people ride in the rain/));

    await window.editor("rebalancing_plan.py").locator(".view-line").first().click();
    await window.page.keyboard.press("Control+z");
    await row.getByRole("img", { name: "not translated" }).waitFor();
    await eventually(async () => assert.equal(await squiggles.count(), before));
    assert.deepEqual([dag, join(root, "airflow_project/include/assets.py")].filter(existsSync), []);
  });

  it("converts a project after a preview, and exports its report", async () => {
    const root = copyOfExample();
    const window = await openWindow(root);
    const status = window.page.locator(".statusbar");
    await status.getByText(/Airflow 0\/\d+/).waitFor();
    await window.command("Dagshift: Convert Project");
    await window.page.getByRole("tab", { name: /conversion preview/ }).waitFor();
    assert.equal(existsSync(join(root, "airflow_project")), false);
    await window.page.getByRole("button", { name: "Write files" }).click();
    await status.getByText(/Airflow (\d+)\/\1$/).waitFor();

    await window.command("Dagshift: Export Report");
    await window.pick("Markdown");
    await window.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await eventually(() =>
      assert.match(
        readFileSync(join(root, "dagshift-report.md"), "utf8"),
        /\| `rebalancing_plan` \| condition .* matches /,
      ),
    );
  });

  it("stays silent without Dagster, and still has the reference", async () => {
    const window = await openWindow(writeProject({ "script.py": "print('hello')\n" }));
    await window.openFile("script.py");
    const panel = await window.showPanel();
    await panel.getByText("No Dagster definitions here").waitFor();
    assert.equal(await window.page.locator(".statusbar").getByText("Airflow").count(), 0);
    assert.equal(await window.page.locator(".notification-toast", { hasText: "Dagshift" }).count(), 0);
    await panel.getByRole("tab", { name: "Reference" }).click();
    await panel.getByRole("textbox").fill("on_cron");
    await panel.getByRole("button", { name: "on-cron-inversion" }).first().click();
    await window.page.getByRole("tab", { name: /on-cron-inversion\.md/ }).waitFor();
  });
});
