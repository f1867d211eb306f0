const KEYWORD =
  /^(False|None|True|and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield)$/;

/** The nearest valid Python name. Different texts can give the same one: `Names` keeps them apart. */
export function identifierFor(text: string): string {
  // Python reads names in this normal form, so two spellings of one name must not look distinct.
  const name = text.normalize("NFKC").replace(/[^\p{L}\p{Nd}_]+|\P{XID_Continue}/gu, "_");
  if (!/^[\p{XID_Start}_]/u.test(name)) return `_${name}`;
  return KEYWORD.test(name) ? `${name}_` : name;
}

export function constantFor(text: string): string {
  return identifierFor(text.toUpperCase());
}

/** The names bound in one Python scope. */
export class Names {
  private readonly taken: Set<string>;
  private readonly lastSuffix = new Map<string, number>();

  constructor(taken: Iterable<string> = []) {
    this.taken = new Set(taken);
  }

  has(name: string): boolean {
    return this.taken.has(name);
  }

  /** Marks a name as bound by code that is not ours to rename. */
  reserve(name: string): void {
    this.taken.add(name);
  }

  /** A valid name, as near to `wanted` as is free. */
  claim(wanted: string): string {
    const base = identifierFor(wanted);
    let suffix = this.lastSuffix.get(base) ?? 1;
    let name = base;
    while (this.taken.has(name)) name = `${base}_${++suffix}`;
    this.lastSuffix.set(base, suffix);
    this.taken.add(name);
    return name;
  }
}
