const holder = globalThis as { viewkeeper?: Map<string, unknown> };
const values = (holder.viewkeeper ??= new Map<string, unknown>());

/** One value for the whole process. Unlike module state, tests that share a process can clear it. */
export function shared<T>(key: string, create: () => T): T {
  if (!values.has(key)) values.set(key, create());
  return values.get(key) as T;
}
