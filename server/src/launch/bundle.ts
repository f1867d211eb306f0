/** The bundle is the command, or in a thread that the language server started, its worker. */
import { isMainThread } from "node:worker_threads";

void (isMainThread ? import("../cli/main") : import("../lsp/worker").then((worker) => worker.runJob()));
