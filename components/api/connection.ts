'use client';

import { createContext, use } from 'react';
import type { Connection } from '@/lib/connections/schema';

export interface ConnectionChoice {
  /** Null only while there is no connection at all. */
  connection: Connection | null;
  connections: Connection[];
  select: (id: string) => void;
}

export const ConnectionContext = createContext<ConnectionChoice | null>(null);

export function useConnections(): ConnectionChoice {
  const choice = use(ConnectionContext);
  if (!choice) throw new Error('useConnections is for pages inside the console shell.');
  return choice;
}

/** The shell draws no page but Settings until there is a connection. */
export function useConnection(): Connection {
  const { connection } = useConnections();
  if (!connection) throw new Error('There is no connection.');
  return connection;
}

export function writeDenial(connection: Connection): string | null {
  if (connection.allowWrites) return null;
  const remedy = connection.origin === 'flag' ? 'Start Viewkeeper with --allow-writes' : 'Allow writes in Settings';
  return `The connection "${connection.id}" is read-only. ${remedy}.`;
}
