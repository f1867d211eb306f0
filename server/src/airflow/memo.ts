/**
 * Results that depend on the text of files: on function bodies, comments and templates, which can change while the
 * model stays the same object. Each is kept until a file that it read is edited, or a module that it loaded has changed.
 */
import { getOrCreate } from "../collections";
import type { Evaluation } from "../python/evaluation";
import type { Text } from "../python/syntax/span";

/** Each file, with its text when it was read, and each module that was loaded, with its count of amendments. */
export type Reads = Map<Text | Evaluation, string | number>;

let reading: Reads | undefined;

export function noteRead(file: Text): void {
  reading?.set(file, file.text);
}

export function noteLoad(evaluation: Evaluation): void {
  reading?.set(evaluation, evaluation.amendments);
}

export function noteReads(reads: Reads): void {
  if (reading) for (const [source, seen] of reads) reading.set(source, seen);
}

/** Runs `work`, and adds the files that it reads to `reads`. The caller's own reads gain nothing. */
export function recording<Result>(reads: Reads, work: () => Result): Result {
  const outer = reading;
  reading = reads;
  try {
    return work();
  } finally {
    reading = outer;
  }
}

export function areUnchanged(reads: Reads): boolean {
  for (const [source, seen] of reads) {
    if ("text" in source ? source.text !== seen : !source.isCurrent || source.amendments !== seen) return false;
  }
  return true;
}

/** One such result. */
export class Kept<Result> {
  private known?: { readonly reads: Reads; readonly result: Result };

  get(compute: () => Result): Result {
    if (!this.known || !areUnchanged(this.known.reads)) {
      const reads: Reads = new Map();
      this.known = { reads, result: recording(reads, compute) };
    }
    noteReads(this.known.reads);
    return this.known.result;
  }
}

/** Such results, by key. */
export class Memo<Key, Result> {
  private readonly entries = new Map<Key, Kept<Result>>();

  get(key: Key, compute: () => Result): Result {
    return getOrCreate(this.entries, key, () => new Kept<Result>()).get(compute);
  }
}

/** For a result that depends on one file alone. */
export function perText<Result>(compute: (text: string) => Result): (file: Text) => Result {
  const results = new WeakMap<Text, { text: string; result: Result }>();
  return (file) => {
    noteRead(file);
    let known = results.get(file);
    if (known?.text !== file.text) results.set(file, (known = { text: file.text, result: compute(file.text) }));
    return known.result;
  };
}
