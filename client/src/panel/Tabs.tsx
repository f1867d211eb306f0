import type { ViewName } from "../messages";
import type { Element } from "./controls";
import { moveFocus } from "./keyboard";

const TITLES: Record<ViewName, string> = {
  table: "Table",
  timeline: "Timeline",
  graph: "Graph",
  reference: "Reference",
};

export function Tabs({ current, onChange }: { current: ViewName; onChange(view: ViewName): void }): Element {
  return (
    <div
      class="tabs"
      role="tablist"
      aria-label="Views"
      onKeyDown={(event) => moveFocus(event, "[role=tab]", "horizontal")?.click()}
    >
      {(Object.keys(TITLES) as ViewName[]).map((view) => (
        <button
          key={view}
          type="button"
          id={`tab-${view}`}
          role="tab"
          aria-selected={view === current}
          aria-controls="view"
          tabIndex={view === current ? 0 : -1}
          onClick={() => onChange(view)}
        >
          {TITLES[view]}
        </button>
      ))}
    </div>
  );
}
