import { useId } from "preact/hooks";
import { matcherFor, Search, type Element } from "./controls";

const SUGGESTIONS = 50;

export function AssetPicker(props: {
  label: string;
  assets: readonly string[];
  value: string;
  onChange(value: string): void;
}): Element {
  const list = useId();
  const matches = matcherFor(props.value);
  const suggestions = [...new Set(props.assets.filter((asset) => matches(asset.toLowerCase())))].slice(0, SUGGESTIONS);
  return (
    <>
      <Search label={props.label} value={props.value} onChange={props.onChange} list={list} />
      <datalist id={list}>
        {suggestions.map((asset) => (
          <option key={asset} value={asset} />
        ))}
      </datalist>
    </>
  );
}
