import { Button, count, type Element } from "./controls";

/** Long lists are drawn a page at a time, which keeps thousands of rows quick. */
export function pageOf<T>(items: readonly T[], wanted: number, size: number): { page: number; items: readonly T[] } {
  const page = Math.max(0, Math.min(wanted, Math.ceil(items.length / size) - 1));
  return { page, items: items.slice(page * size, (page + 1) * size) };
}

export function Pager({
  page,
  size,
  total,
  onChange,
}: {
  page: number;
  size: number;
  total: number;
  onChange(page: number): void;
}): Element | null {
  if (total <= size) return null;
  const last = Math.min(total, (page + 1) * size);
  const turnTo = (next: number): void => {
    onChange(next);
    window.scrollTo(0, 0);
  };
  return (
    <nav class="pager" aria-label="Pages">
      <Button disabled={page === 0} onClick={() => turnTo(page - 1)}>
        Previous
      </Button>
      <span>
        {count(page * size + 1)}–{count(last)} of {count(total)}
      </span>
      <Button disabled={last === total} onClick={() => turnTo(page + 1)}>
        Next
      </Button>
    </nav>
  );
}
