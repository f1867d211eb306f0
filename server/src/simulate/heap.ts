/** A binary heap: `pop` gives the item that precedes all others. */
export class Heap<T extends object> {
  private readonly items: T[] = [];

  constructor(private readonly precedes: (a: T, b: T) => boolean) {}

  push(item: T): void {
    let index = this.items.length;
    while (index > 0) {
      const parent = this.items[(index - 1) >> 1];
      if (!parent || !this.precedes(item, parent)) break;
      this.items[index] = parent;
      index = (index - 1) >> 1;
    }
    this.items[index] = item;
  }

  pop(): T | undefined {
    const first = this.items[0];
    const last = this.items.pop();
    if (!last || this.items.length === 0) return first;
    for (let index = 0; ;) {
      const [left, right] = [this.items[2 * index + 1], this.items[2 * index + 2]];
      const takesRight = left !== undefined && right !== undefined && this.precedes(right, left);
      const child = takesRight ? right : left;
      if (!child || !this.precedes(child, last)) {
        this.items[index] = last;
        return first;
      }
      this.items[index] = child;
      index = 2 * index + (takesRight ? 2 : 1);
    }
  }
}
