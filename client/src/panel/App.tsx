import { useState } from "preact/hooks";
import type { Table } from "../../../server/src/lsp/protocol";
import type { ViewName } from "../messages";
import { Button, Link, Notice, Pending, Select, type Element } from "./controls";
import { GraphView } from "./GraphView";
import { call, useAnswer, useMessages, useSaved } from "./host";
import { ReferenceView } from "./ReferenceView";
import { TableView } from "./TableView";
import { Tabs } from "./Tabs";
import { TimelineView } from "./TimelineView";

export interface Place {
  readonly view: ViewName;
  readonly folder?: string;
  /** The row at the cursor, or last clicked. */
  readonly rowId?: string;
  readonly rowOpen: boolean;
  /** The one trigger that the timeline shows, and the asset that the graph centres on. Empty for all. */
  readonly timelineRowId: string;
  readonly graphFocus: string;
}

export interface ViewProps {
  readonly table: Table;
  readonly place: Place;
  go(change: Partial<Place>): void;
}

const VIEWS = { table: TableView, timeline: TimelineView, graph: GraphView };

function NoProject({ go }: Pick<ViewProps, "go">): Element {
  return (
    <Notice icon="search" title="No Dagster definitions here">
      <p>Open a folder that holds a Dagster project. Dagshift reads it without running it.</p>
      <Button primary onClick={() => call("openExample", {})}>
        Open the example project
      </Button>
      <Link onClick={() => go({ view: "reference" })}>Browse the Dagster-to-Airflow reference</Link>
    </Notice>
  );
}

export function App(): Element {
  const [place, go] = useSaved<Place>("place", { view: "table", rowOpen: false, timelineRowId: "", graphFocus: "" });
  const [revision, setRevision] = useState(0);
  const { result: table, error } = useAnswer("dagshift/table", { folder: place.folder }, [place.folder, revision]);

  useMessages((message) => {
    if (message.type === "changed") setRevision((last) => last + 1);
    else if (message.type === "showView") go({ view: message.view });
    else if (message.type === "select")
      go({ ...message.address, ...(message.open && { view: "table", rowOpen: true }) });
  });

  function content(): Element {
    if (place.view === "reference") return <ReferenceView />;
    if (!table) return <Pending error={error} doing="Reading the project" />;
    if (!table.folder) return <NoProject go={go} />;
    const View = VIEWS[place.view];
    return (
      <>
        {table.folders.length > 1 && (
          <div class="controls">
            <Select
              label="Folder"
              value={table.folder.uri}
              options={table.folders.map(({ uri, name }) => [uri, name])}
              onChange={(folder) => go({ folder })}
            />
          </div>
        )}
        <View table={table} place={place} go={go} />
      </>
    );
  }

  return (
    <>
      <h1 class="for-screen-readers">Dagshift</h1>
      <Tabs current={place.view} onChange={(view) => go({ view })} />
      <div id="view" role="tabpanel" aria-labelledby={`tab-${place.view}`}>
        {content()}
      </div>
    </>
  );
}
