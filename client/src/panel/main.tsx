import { render } from "preact";
import { App } from "./App";

const root = document.getElementById("panel");
if (root) render(<App />, root);
