import { retryNotes } from "../../plan/deltas/assets";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const retryBackoff: Rule = {
  name: "retry-backoff",
  side: "dagster",
  severities: ["information"],
  summary: "A retry policy with backoff or jitter.",
  explanation: `
| \`delay=10\` | Seconds between tries |
| --- | --- |
| Dagster, \`LINEAR\` | 10, 20, 30, 40 |
| Dagster, \`EXPONENTIAL\` | 10, 30, 70, 150 |
| Airflow, \`retry_exponential_backoff\` | 10–20, 20–40, 40–80, 80–160 |

Airflow has no linear backoff, and no jitter without backoff. The number of retries is kept. Dagshift always writes
\`retry_delay\`, since Airflow's default is five minutes and Dagster's is none.`,
  example: exampleOf(`
    @dg.asset(retry_policy=dg.RetryPolicy(max_retries=3, delay=10, backoff=dg.Backoff.EXPONENTIAL))
    def rates(): ...`),
  check: eachRow(["asset", "job", "check"], reporting("information", retryNotes)),
};
