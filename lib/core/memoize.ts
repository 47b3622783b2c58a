import { shared } from './shared';

const LIMIT = 20_000;

/** Remembers what a pure function of a text returned, forgetting the oldest texts first. */
export function memoize<T>(name: string, compute: (text: string) => T): (text: string) => T {
  return (text) => {
    const results = shared(name, () => new Map<string, T>());
    if (!results.has(text)) {
      const [oldest] = results.keys();
      if (oldest !== undefined && results.size >= LIMIT) results.delete(oldest);
      results.set(text, compute(text));
    }
    return results.get(text) as T;
  };
}
