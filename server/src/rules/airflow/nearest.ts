interface Branch<Item> {
  readonly next: Map<string, Branch<Item>>;
  item?: Item;
}

/** Finds what a misspelt text was meant to be, without trying every candidate. */
export class Speller<Item> {
  private readonly root: Branch<Item> = { next: new Map() };

  add(text: string, item: Item): void {
    let branch = this.root;
    for (const character of text) {
      const next = branch.next.get(character) ?? { next: new Map() };
      branch.next.set(character, next);
      branch = next;
    }
    branch.item ??= item;
  }

  /** The item whose text needs the fewest characters added, dropped, changed or swapped, up to `limit`. */
  nearest(text: string, limit: number): Item | undefined {
    const characters = [...text];
    for (let edits = 0; edits <= limit; edits++) {
      const item = search(this.root, characters, 0, edits);
      if (item) return item;
    }
    return undefined;
  }
}

function search<Item>(
  branch: Branch<Item> | undefined,
  text: readonly string[],
  at: number,
  edits: number,
): Item | undefined {
  if (!branch) return undefined;
  const [character, following] = [text[at], text[at + 1]];
  const exact = character === undefined ? branch.item : search(branch.next.get(character), text, at + 1, edits);
  if (exact || edits === 0) return exact;
  const swapped = character && following ? branch.next.get(following)?.next.get(character) : undefined;
  let item =
    search(swapped, text, at + 2, edits - 1) ?? (character ? search(branch, text, at + 1, edits - 1) : undefined);
  for (const next of branch.next.values())
    item ??= search(next, text, at + 1, edits - 1) ?? search(next, text, at, edits - 1);
  return item;
}
