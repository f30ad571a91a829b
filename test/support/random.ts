/** Pieces that have broken text handling before: quotes, escapes, line endings, wide and astral characters. */
const AWKWARD_PIECES = [..."abcXYZ019 _-./\\'\"`$*{}<>\t\n", "\r\n", "é", "e\u0301", "漢", "א", "😀", "\u00a0"];

/** A seeded generator (mulberry32): the same seed always gives the same values. */
export class Random {
  constructor(private state: number) {}

  /** From 0 up to, but not including, 1. */
  next(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  /** Both ends included. */
  int(min: number, max: number): number {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  chance(probability = 0.5): boolean {
    return this.next() < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.int(0, items.length - 1)] as T;
  }

  array<T>(min: number, max: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.int(min, max) }, (_, index) => make(index));
  }

  text(maxPieces: number, pieces: readonly string[] = AWKWARD_PIECES): string {
    return this.array(0, maxPieces, () => this.pick(pieces)).join("");
  }
}

/** Checks a property with the seeds 1 to `count`, and names the seed that fails. */
export async function forSeeds(count: number, property: (random: Random) => unknown): Promise<void> {
  for (let seed = 1; seed <= count; seed++) {
    try {
      await property(new Random(seed));
    } catch (error) {
      if (error instanceof Error) error.message = `Seed ${seed}: ${error.message}`;
      throw error;
    }
  }
}
