import type { ClassValue } from "./values";

/** The C3 method resolution order. Where there is none, bases keep their written order. */
export function linearize(cls: ClassValue): ClassValue[] {
  const [only] = cls.bases;
  if (cls.bases.length <= 1) return [cls, ...(only?.mro ?? [])];
  const order = [cls];
  let lists = [...cls.bases.map((base) => base.mro), cls.bases];
  for (;;) {
    const heads = lists.flatMap((list) => list.slice(0, 1));
    const next = heads.find((head) => lists.every((list) => !list.includes(head, 1))) ?? heads[0];
    if (!next) return order;
    order.push(next);
    lists = lists.map((list) => list.filter((each) => each !== next));
  }
}
