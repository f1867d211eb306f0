const ARROWS = { horizontal: ["ArrowLeft", "ArrowRight"], vertical: ["ArrowUp", "ArrowDown"] } as const;

/** Moves the focus among a container's items with the arrow keys, Home and End. Gives the item that got it. */
export function moveFocus(
  event: KeyboardEvent,
  itemSelector: string,
  direction: keyof typeof ARROWS,
): HTMLElement | undefined {
  if (!(event.currentTarget instanceof HTMLElement) || !(event.target instanceof HTMLElement)) return undefined;
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>(itemSelector)];
  const index = items.indexOf(event.target);
  const [back, forward] = ARROWS[direction];
  const targets: Record<string, number> = { [back]: index - 1, [forward]: index + 1, Home: 0, End: items.length - 1 };
  const next = index < 0 ? undefined : items[targets[event.key] ?? -1];
  if (!next) return undefined;
  event.preventDefault();
  next.focus();
  return next;
}
