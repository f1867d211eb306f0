import type { Progress, TableRow } from "../../../server/src/lsp/protocol";
import { count, Icon, type Element } from "./controls";

type Status = TableRow["status"];

const ICONS: Record<Status, string> = {
  matches: "pass-filled",
  accepted: "check",
  differs: "warning",
  stale: "history",
  unfinished: "tools",
  "not translated": "circle-large-outline",
};

export const STATUSES = Object.keys(ICONS) as Status[];

export function StatusIcon({ status }: { status: Status }): Element {
  return (
    <span class="status" data-status={status} role="img" aria-label={status} title={status}>
      <Icon name={ICONS[status]} />
    </span>
  );
}

export function ProgressSummary({ progress: { done, total, byStatus } }: { progress: Progress }): Element {
  return (
    <div class="progress">
      <p>
        <strong>
          {count(done)} of {count(total)}
        </strong>{" "}
        rows match or are accepted
      </p>
      <progress aria-label="Rows that match or are accepted" max={total} value={done} />
      <ul class="tally">
        {STATUSES.filter((status) => byStatus[status] > 0).map((status) => (
          <li key={status}>
            <span class="status" data-status={status}>
              <Icon name={ICONS[status]} />
            </span>
            {count(byStatus[status])} {status}
          </li>
        ))}
      </ul>
    </div>
  );
}
