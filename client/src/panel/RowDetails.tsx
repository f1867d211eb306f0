import type { ComponentChildren } from "preact";
import type { TableRow } from "../../../server/src/lsp/protocol";
import type { ViewProps } from "./App";
import { Button, CLASS_MEANINGS, Link, type Element } from "./controls";
import { call } from "./host";
import { Wrapped } from "./Wrapped";

function Section({ title, items }: { title: string; items: readonly ComponentChildren[] }): Element | null {
  if (items.length === 0) return null;
  return (
    <section>
      <h2>{title}</h2>
      <ul>
        {items.map((item, index) => (
          <li key={index}>{item}</li>
        ))}
      </ul>
    </section>
  );
}

export function RowDetails({ row, folder, go }: { row: TableRow; folder?: string } & Pick<ViewProps, "go">): Element {
  const address = { folder, rowId: row.id };
  const rewrite = (alternative?: string): Promise<void> => call("rewrite", { folder, rowIds: [row.id], alternative });
  return (
    <div class="details">
      <p class="muted">
        {row.class}: {CLASS_MEANINGS[row.class]} · {row.status}
      </p>
      <div class="spellings">
        <section>
          <h2>
            Dagster{" "}
            <Link onClick={() => call("openSource", address)}>
              {row.file.split("/").at(-1)}:{row.line}
            </Link>
          </h2>
          <pre>
            <Wrapped text={row.source} />
          </pre>
        </section>
        <section>
          <h2>
            Airflow{" "}
            {row.translated ? (
              <Link onClick={() => call("openTranslation", address)}>{row.dagId ?? "open"}</Link>
            ) : (
              <span class="muted">
                <Wrapped text={row.dagId ?? ""} />
              </span>
            )}
          </h2>
          <pre>
            <Wrapped text={row.target} />
          </pre>
        </section>
      </div>
      <Section title="First difference" items={row.difference ? [row.difference] : []} />
      <Section title="Unfinished" items={row.unfinished} />
      <Section title="Deltas" items={row.deltas} />
      <Section title="Accepted" items={row.accepted.map(({ rule, reason }) => `${rule}: ${reason}`)} />
      <Section
        title="Alternatives"
        items={row.alternatives.map(({ id, title, delta }) => (
          <>
            <Link onClick={() => rewrite(id)}>{title}</Link>
            <p>{delta}</p>
          </>
        ))}
      />
      <div class="actions">
        {row.dagId !== null && (
          <Button primary onClick={() => rewrite()}>
            Rewrite
          </Button>
        )}
        {row.status !== "accepted" && <Button onClick={() => call("accept", address)}>Accept</Button>}
        {row.isTrigger && <Button onClick={() => go({ view: "timeline", timelineRowId: row.id })}>Timeline</Button>}
        {row.kind === "asset" && <Button onClick={() => go({ view: "graph", graphFocus: row.name })}>Graph</Button>}
      </div>
      <p class="rules">
        {row.rules.map((rule) => (
          <Link key={rule} onClick={() => call("explain", { rule })}>
            {rule}
          </Link>
        ))}
      </p>
    </div>
  );
}
