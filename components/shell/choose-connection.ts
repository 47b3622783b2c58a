import { DEMO_CONNECTION } from '@/lib/connections/schema';

/** The one that the address names, else the one used last, else a real one before the demo. */
export function chooseConnection<T extends { id: string }>(
  connections: readonly T[],
  named: string | null,
  remembered: string | null,
): T | null {
  return (
    connections.find(({ id }) => id === named) ??
    connections.find(({ id }) => id === remembered) ??
    connections.find(({ id }) => id !== DEMO_CONNECTION) ??
    connections[0] ??
    null
  );
}
