/** Lazy where the input may be endless. A doubt about any input is a doubt about the result. */
import type { Call } from "../call";
import { PyIterator, PyTuple } from "../containers";
import { pyError } from "../errors";
import { type Members, nativeClass } from "../library";
import { type Native, Unknown, type Value } from "../values";
import { allowOnly, integerOr, KEYWORD, known, mapValues, tuple } from "./support";

/** What a generator below reads its input with. */
class Stream {
  readonly result: PyIterator;

  constructor(
    readonly call: Call,
    generate: Generate,
  ) {
    const steps = generate(this, call)[Symbol.iterator]();
    this.result = new PyIterator(() => this.step(steps)).doubting(call.doubt);
  }

  private step(steps: Iterator<Value>): Value | undefined {
    this.call.runtime.spend(1);
    try {
      const step = steps.next();
      return step.done ? undefined : step.value;
    } catch (error) {
      if (!(error instanceof Unknown)) throw error;
      this.result.doubting(error);
      return error.derive();
    }
  }

  *over(iterable: Value): Generator<Value, undefined> {
    const source = this.call.runtime.iterate(iterable);
    for (let item = source.next(); item !== undefined; item = source.next()) {
      this.call.runtime.spend(1);
      this.result.doubting(source.doubt);
      yield item;
    }
    this.result.doubting(source.doubt);
  }

  /** The first argument's verdict on an item. */
  accepts(item: Value): boolean {
    const { runtime } = this.call;
    return known(runtime.truth(this.call.arg(0) === null ? item : runtime.call(this.call.arg(0), [item])));
  }
}

type Generate = (stream: Stream, call: Call) => Iterable<Value>;

/** Tuples of `length` indexes into the pools, in order. `choices` gives the candidates for the next place. */
function* arrangements(
  length: number,
  choices: (chosen: readonly number[]) => number[],
  call: Call,
): Generator<readonly number[]> {
  const pending: (readonly number[])[] = [[]];
  for (let chosen = pending.pop(); chosen; chosen = pending.pop()) {
    call.runtime.spend(1 + chosen.length);
    if (chosen.length >= length) yield chosen;
    else for (const index of choices(chosen).reverse()) pending.push([...chosen, index]);
  }
}

function selections(allows: (index: number, chosen: readonly number[]) => boolean): Generate {
  return function* (stream, call) {
    const pool = [...stream.over(call.arg(0, "iterable"))];
    const choices = (chosen: readonly number[]): number[] => [...pool.keys()].filter((index) => allows(index, chosen));
    for (const chosen of arrangements(integerOr(call, 1, "r", pool.length), choices, call))
      yield new PyTuple(chosen.map((index) => pool[index] ?? null));
  };
}

const GENERATORS: Readonly<Record<string, Generate>> = {
  *product(stream, call) {
    const once = call.args.map((iterable) => [...stream.over(iterable)]);
    const repeat = integerOr(call, KEYWORD, "repeat", 1);
    const pool = (place: number): Value[] => once[place % once.length] ?? [];
    for (const chosen of arrangements(once.length * repeat, ({ length }) => [...pool(length).keys()], call)) {
      yield new PyTuple(chosen.map((index, place) => pool(place)[index] ?? null));
    }
  },
  *count(_, call) {
    for (
      let value: Value = call.optional(0, "start") ?? 0;
      ;
      value = call.runtime.binary("+", value, call.optional(1, "step") ?? 1)
    )
      yield value;
  },
  *cycle(stream, call) {
    const items = [...stream.over(call.arg(0))];
    while (items.length > 0) yield* items;
  },
  *repeat(_, call) {
    const times = call.optional(1, "times");
    for (let left = times === undefined ? Infinity : call.runtime.integer(times); left > 0; left--)
      yield call.arg(0, "object");
  },
  *islice(stream, call) {
    const hasStart = call.args.length > 2;
    const limit = call.arg(hasStart ? 2 : 1);
    const [start, step] = [hasStart ? integerOr(call, 1, "", 0) : 0, integerOr(call, 3, "", 1)];
    const stop = limit === null ? Infinity : call.runtime.integer(limit);
    if (start < 0 || stop < 0 || step < 1)
      throw pyError("ValueError", "Indices for islice() must be None or non-negative");
    let index = 0;
    for (const item of stop > 0 ? stream.over(call.arg(0)) : []) {
      if (index >= start && (index - start) % step === 0) yield item;
      if (++index >= stop) return;
    }
  },
  *accumulate(stream, call) {
    const combine = call.optional(1, "func") ?? null;
    let total: Value | undefined = call.kwargs.get("initial") ?? undefined;
    if (total !== undefined) yield total;
    for (const item of stream.over(call.arg(0, "iterable"))) {
      if (total === undefined) total = item;
      else total = combine === null ? call.runtime.binary("+", total, item) : call.runtime.call(combine, [total, item]);
      yield total;
    }
  },
  *zip_longest(stream, call) {
    const sources = call.args.map((iterable) => stream.over(iterable));
    for (;;) {
      const row = sources.map((source) => source.next().value);
      if (row.every((item) => item === undefined)) return;
      yield new PyTuple(row.map((item) => (item === undefined ? (call.kwargs.get("fillvalue") ?? null) : item)));
    }
  },
  *starmap(stream, call) {
    for (const item of stream.over(call.arg(1))) yield call.runtime.call(call.arg(0), [...stream.over(known(item))]);
  },
  *takewhile(stream, call) {
    for (const item of stream.over(call.arg(1))) {
      if (!stream.accepts(item)) return;
      yield item;
    }
  },
  *dropwhile(stream, call) {
    let isDropping = true;
    for (const item of stream.over(call.arg(1))) if (!(isDropping &&= stream.accepts(item))) yield item;
  },
  *filterfalse(stream, call) {
    for (const item of stream.over(call.arg(1))) if (!stream.accepts(item)) yield item;
  },
  *pairwise(stream, call) {
    let previous: Value | undefined;
    for (const item of stream.over(call.arg(0))) {
      if (previous !== undefined) yield tuple(previous, item);
      previous = item;
    }
  },
  *batched(stream, call) {
    allowOnly(call, 2, "n");
    const size = call.integer(1, "n");
    if (size < 1) throw pyError("ValueError", "n must be at least one");
    const items = [...stream.over(call.arg(0))];
    for (let start = 0; start < items.length; start += size) yield new PyTuple(items.slice(start, start + size));
  },
  *groupby(stream, call) {
    const { runtime } = call;
    const keyOf = call.optional(1, "key") ?? null;
    const groups: { key: Value; items: Value[] }[] = [];
    for (const item of stream.over(call.arg(0, "iterable"))) {
      const key = keyOf === null ? item : runtime.call(keyOf, [item]);
      const last = groups.at(-1);
      if (last && known(runtime.equals(last.key, key))) last.items.push(item);
      else groups.push({ key, items: [item] });
    }
    for (const { key, items } of groups) {
      yield tuple(key, PyIterator.over(items).doubting(stream.result.doubt));
      // A group can be read only until the next is asked for.
      items.length = 0;
    }
  },
};

function native(generate: Generate): Native {
  return (call) => new Stream(call, generate).result;
}

function* flatten(stream: Stream, iterables: Iterable<Value>): Generator<Value> {
  for (const iterable of iterables) yield* stream.over(iterable);
}

export function itertools(): Members {
  return {
    ...mapValues(GENERATORS, native),
    permutations: native(selections((index, chosen) => !chosen.includes(index))),
    combinations: native(selections((index, chosen) => index > (chosen.at(-1) ?? -1))),
    combinations_with_replacement: native(selections((index, chosen) => index >= (chosen.at(-1) ?? 0))),
    chain: nativeClass("itertools.chain", PyIterator, {
      construct: native((stream, call) => flatten(stream, call.args)),
      statics: { from_iterable: native((stream, call) => flatten(stream, stream.over(call.arg(0)))) },
    }),
  };
}
