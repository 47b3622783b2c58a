import { shared } from './shared';

const LIMIT = 20_000;

type Results<T> = Map<string, { value: T; isUsed: boolean }>;

const memos = (): Map<string, Results<unknown>> => shared('memos', () => new Map<string, Results<unknown>>());

/** Remembers what a pure function of a text returned, forgetting the oldest texts first. */
export function memoize<T>(name: string, compute: (text: string) => T): (text: string) => T {
  return (text) => {
    let results = memos().get(name) as Results<T> | undefined;
    if (!results) memos().set(name, (results = new Map()));
    let result = results.get(text);
    if (!result) {
      const [oldest] = results.keys();
      if (oldest !== undefined && results.size >= LIMIT) results.delete(oldest);
      results.set(text, (result = { value: compute(text), isUsed: true }));
    }
    result.isUsed = true;
    return result.value;
  };
}

/** Those that nothing has asked for since the last call. The limit alone would keep 20,000 trees of dropped views. */
export function forgetUnusedResults(): void {
  for (const results of memos().values()) {
    for (const [text, result] of results) {
      if (!result.isUsed) results.delete(text);
      result.isUsed = false;
    }
  }
}
