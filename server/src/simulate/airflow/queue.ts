/** First in, first out. `Array.shift` copies a long array, and catchup can queue a hundred thousand runs. */
export class Queue<T extends object> {
  private items: T[] = [];
  private next = 0;

  push(item: T): void {
    this.items.push(item);
  }

  take(): T | undefined {
    if (this.next === this.items.length) return undefined;
    const item = this.items[this.next++];
    if (this.next === this.items.length) [this.items, this.next] = [[], 0];
    return item;
  }
}
