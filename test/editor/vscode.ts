/** Drives a real VS Code: code-server with the packaged extension installed, in headless Chromium. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { chromium, type Page } from "playwright-core";
import { CACHE } from "../support/engines";
import { writeProject } from "../support/project";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "workbench.colorTheme": "Dark Modern",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.accessibilitySupport": "off",
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "task.allowAutomaticTasks": "off",
};

/** Each theme, with the kind that a webview is told. */
export const THEMES = {
  "Dark Modern": "vscode-dark",
  "Light Modern": "vscode-light",
  "Dark High Contrast": "vscode-high-contrast",
  "Light High Contrast": "vscode-high-contrast-light",
};

function onPath(program) {
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
}

/** The folder with code-server and the Node that it brings. It is installed from conda-forge on first use. */
function codeServerFolder() {
  const environment = join(CACHE, "code-server");
  if (!existsSync(join(environment, "bin", "code-server"))) {
    execFileSync("micromamba", ["create", "-y", "-q", "-p", environment, "-c", "conda-forge", "code-server=4.114"], {
      stdio: "inherit",
    });
  }
  return join(environment, "bin");
}

export async function startVsCode(settings = {}) {
  const bin = codeServerFolder();
  const home = writeProject({
    "data/User/settings.json": JSON.stringify({ ...SETTINGS, ...settings }),
    "config.yaml": "auth: none",
  });
  const env = { ...process.env, PATH: bin + delimiter + process.env.PATH, EXTENSIONS_GALLERY: "{}" };
  const folders = [
    "--config",
    join(home, "config.yaml"),
    "--user-data-dir",
    join(home, "data"),
    "--extensions-dir",
    join(home, "extensions"),
  ];
  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  execFileSync(join(bin, "code-server"), [...folders, "--install-extension", `dagshift-${version}.vsix`], {
    env,
    stdio: "pipe",
  });

  const flags = [
    "--bind-addr",
    "127.0.0.1:0",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-workspace-trust",
  ];
  const server = spawn(join(bin, "code-server"), [...folders, ...flags], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const killServer = () => process.kill(-server.pid, "SIGKILL");
  process.on("exit", killServer);
  let log = "";
  while (!/listening on http:\/\/127\.0\.0\.1:\d+/.test(log)) log += (await once(server.stdout, "data"))[0];
  server.stdout.resume();
  const origin = `http://localhost:${/127\.0\.0\.1:(\d+)/.exec(log)[1]}`;

  const browser = await chromium.launch({ executablePath: onPath("chromium") ?? onPath("chromium-browser") });
  return {
    /** A window on a folder, or on none. */
    async openWindow(folder?: string, viewport = { width: 1440, height: 900 }) {
      const context = await browser.newContext({ viewport, locale: "en-GB", timezoneId: "UTC" });
      await context.route(
        (url) => url.origin !== origin && url.protocol.startsWith("http"),
        (route) => route.abort(),
      );
      const page = await context.newPage();
      page.setDefaultTimeout(60_000);
      await page.goto(folder ? `${origin}/?folder=${encodeURIComponent(folder)}` : `${origin}/?ew=true`);
      await page.locator(".activitybar [aria-label^='Dagshift']").first().waitFor();
      return new Window(page);
    },
    async stop() {
      await browser.close();
      process.off("exit", killServer);
      killServer();
    },
  };
}

/** Starts VS Code for a suite, and gives a function that opens a window for one test. A failed test leaves a screenshot. */
export function useVsCode() {
  let vscode;
  let window: Window;
  before(async () => (vscode = await startVsCode()));
  after(() => vscode.stop());
  afterEach(async function () {
    if (this.currentTest.state === "failed")
      await window.page.screenshot({ path: `test-results/${this.currentTest.title}.png` });
    await window.close();
  });
  return async (folder?: string): Promise<Window> => (window = await vscode.openWindow(folder));
}

/** Tries an assertion until it holds. */
export async function eventually(assertion: () => unknown, attempts = 150) {
  try {
    await assertion();
  } catch (error) {
    if (attempts === 0) throw error;
    await setTimeout(200);
    await eventually(assertion, attempts - 1);
  }
}

export class Window {
  constructor(readonly page: Page) {}

  /** Types into the quick input, and takes the entry that shows `label`. */
  async pick(label: string, typed = label) {
    await this.page.locator(".quick-input-box input").fill(typed);
    await this.page.locator(".quick-input-list .label-name").getByText(label, { exact: true }).first().click();
  }

  async command(title: string) {
    await this.page.locator(".command-center-center").click();
    await this.pick(title, `>${title}`);
  }

  async openFile(name: string) {
    await this.page.locator(".command-center-center").click();
    await this.pick(name);
    await this.editor(name).locator(".view-line").first().waitFor();
  }

  editor(name: string) {
    return this.page.locator(`.monaco-editor[data-uri$="/${name}"]`).first();
  }

  async setTheme(name: string) {
    await this.command("Preferences: Color Theme");
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: "Modern" }).first().waitFor();
    await this.pick(name);
  }

  /** Puts the cursor on the first place in an open file that shows this text. */
  async clickText(file: string, text: string) {
    await this.editor(file).locator(".view-line span span", { hasText: text }).first().click();
  }

  async quickFix(title: string) {
    await this.page.keyboard.press("Control+.");
    const actions = this.page.locator(".action-widget .monaco-list-row");
    await actions.filter({ hasText: title }).first().waitFor();
    // The menu ignores the mouse until it has moved, so go by keyboard.
    while ((await this.page.locator(".action-widget .monaco-list-row.focused .title").innerText()) !== title) {
      await this.page.keyboard.press("ArrowDown");
    }
    await this.page.keyboard.press("Enter");
  }

  /** The frame of the panel, in the side bar or in an editor tab. */
  async panel(host: "sidebar" | "tab") {
    for (;;) {
      for (const frame of this.page.frames()) {
        if (
          await frame
            .locator(`main.${host} [role=tablist]`)
            .count()
            .catch(() => 0)
        )
          return frame;
      }
      await this.page.waitForTimeout(20);
    }
  }

  async showPanel() {
    await this.command("Dagshift: Focus on Dagshift View");
    return this.panel("sidebar");
  }

  close() {
    return this.page.context().close();
  }
}
