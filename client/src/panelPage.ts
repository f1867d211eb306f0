import * as vscode from "vscode";

/** Loads the panel into a webview. Nothing inline may run, and nothing may be fetched but the panel's own files. */
export function loadPanelPage(webview: vscode.Webview, extensionUri: vscode.Uri, host: "sidebar" | "tab"): void {
  const folder = vscode.Uri.joinPath(extensionUri, "client", "dist", "panel");
  const url = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  const own = webview.cspSource;
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${own}; style-src ${own}; font-src ${own}; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Dagshift</title>
<link rel="stylesheet" href="${url("main.css")}">
</head>
<body><main id="panel" class="${host}"></main><script src="${url("main.js")}"></script></body>
</html>`;
}
