import { Fragment } from "preact";
import type { Element } from "./controls";

/** A short quoted string, such as a cron, or else a stretch that ends where a long name may break. */
const PIECE = /"[^"]{1,22}"|[^"_/(]+[_/(]*|[^]/g;

/** Code or a name that wraps after `_`, `/` or `(`, and not in the middle of a word or a cron. */
export function Wrapped({ text }: { text: string }): Element {
  return (
    <>
      {text.match(PIECE)?.map((piece, index) => (
        <Fragment key={index}>
          {piece.startsWith('"') ? <span class="unbroken">{piece}</span> : piece}
          {/[_/(]$/.test(piece) && <wbr />}
        </Fragment>
      ))}
    </>
  );
}
