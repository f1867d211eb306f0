import type { ComponentChildren, JSX } from "preact";
import type { TableRow } from "../../../server/src/lsp/protocol";

export type Element = JSX.Element;

export function Icon({ name }: { name: string }): Element {
  return <span class={`codicon codicon-${name}`} aria-hidden="true" />;
}

export function Button(props: {
  onClick(): unknown;
  primary?: boolean;
  disabled?: boolean;
  children: ComponentChildren;
}): Element {
  return (
    <button
      type="button"
      class={props.primary ? "button primary" : "button"}
      disabled={props.disabled}
      onClick={props.onClick}
    >
      {props.children}
    </button>
  );
}

export function Link(props: { onClick(): unknown; children: ComponentChildren }): Element {
  return (
    <button type="button" class="link" onClick={props.onClick}>
      {props.children}
    </button>
  );
}

export function Search(props: { label: string; value: string; onChange(value: string): void; list?: string }): Element {
  return (
    <input
      class="search"
      type="text"
      placeholder={props.label}
      aria-label={props.label}
      list={props.list}
      value={props.value}
      onInput={(event) => props.onChange(event.currentTarget.value)}
    />
  );
}

export function Select<T extends string>(props: {
  label: string;
  value: T;
  options: readonly (readonly [value: T, text: string])[];
  onChange(value: T): void;
}): Element {
  return (
    <select
      aria-label={props.label}
      value={props.value}
      onChange={(event) => props.onChange(event.currentTarget.value as T)}
    >
      {props.options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Notice(props: { icon: string; title: string; children?: ComponentChildren }): Element {
  return (
    <div class="notice" role="status">
      <Icon name={props.icon} />
      <strong>{props.title}</strong>
      {props.children}
    </div>
  );
}

/** What stands in for an answer that has not come, or has failed. */
export function Pending({ error, doing }: { error?: string; doing: string }): Element {
  return error === undefined ? (
    <Notice icon="loading codicon-modifier-spin" title={doing} />
  ) : (
    <Notice icon="error" title={error} />
  );
}

export const CLASS_MEANINGS: Record<TableRow["class"], string> = {
  MECH: "mechanical",
  JUDG: "needs a decision",
  REDESIGN: "needs a new design",
  NONE: "no equivalent",
};

export function ClassBadge({ value }: { value: TableRow["class"] }): Element {
  return (
    <span class={`badge ${value}`} title={CLASS_MEANINGS[value]}>
      {value}
    </span>
  );
}

/** Whether a text holds every word of a search. Both are in lower case. */
export function matcherFor(search: string): (text: string) => boolean {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.includes(word));
}

export const count = (number: number): string => number.toLocaleString("en");
