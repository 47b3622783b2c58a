const holder = globalThis as { viewkeeper?: Map<string, unknown> };
const values = (holder.viewkeeper ??= new Map<string, unknown>());

/** One value for the whole process. The worker and Next each load their own copy of a module, so module state won't do. */
export function shared<T>(key: string, create: () => T): T {
  if (!values.has(key)) values.set(key, create());
  return values.get(key) as T;
}
