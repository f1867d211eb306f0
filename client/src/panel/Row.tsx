import { useEffect, useRef } from "preact/hooks";
import type { TableRow } from "../../../server/src/lsp/protocol";
import type { ViewProps } from "./App";
import { ClassBadge, type Element } from "./controls";
import { call } from "./host";
import { RowDetails } from "./RowDetails";
import { StatusIcon } from "./status";
import { Wrapped } from "./Wrapped";

interface Props extends Pick<ViewProps, "go"> {
  readonly row: TableRow;
  readonly folder?: string;
  readonly selected: boolean;
  readonly open: boolean;
}

export function Row({ row, folder, selected, open, go }: Props): Element {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (selected) element.current?.scrollIntoView({ block: "nearest" });
  }, [selected, open]);

  function toggle(): void {
    go({ rowId: row.id, rowOpen: !open });
    if (!open) void call("openSource", { folder, rowId: row.id });
  }

  return (
    <div ref={element} class="row" aria-current={selected}>
      <button type="button" class="row-summary columns" aria-expanded={open} onClick={toggle}>
        <StatusIcon status={row.status} />
        <span class="name">
          <strong>
            <Wrapped text={row.name} />
          </strong>{" "}
          <span class="kind">{row.stopped ? `${row.kind}, stopped` : row.kind}</span>
        </span>
        <code class="source">
          <Wrapped text={row.source} />
        </code>
        <code class="target">
          <Wrapped text={row.target} />
        </code>
        <ClassBadge value={row.class} />
        <span class="delta">{row.difference ?? row.deltas[0]}</span>
      </button>
      {open && <RowDetails row={row} folder={folder} go={go} />}
    </div>
  );
}
