import { CodedError } from '@/lib/core/errors';
import { shared } from '@/lib/core/shared';
import type { Prisma, PrismaClient } from './generated/client';

export type Store = PrismaClient;

export type Provider = 'sqlite' | 'postgres';

export const TRANSACTION_LIMITS = { maxWait: 30_000, timeout: 30_000 };

export interface OpenStore {
  provider: Provider;
  client: Store;
  /** Of PostgreSQL. */
  schema?: string;
  /** What credentials are sealed and sessions are signed with. */
  secret: string;
}

export const storeSlot = (): { open?: OpenStore } => shared('store', () => ({}));

function opened(): OpenStore {
  const { open } = storeSlot();
  if (!open) throw new CodedError('UNAVAILABLE', 'The store is not open. Start Viewkeeper with `npm start`.');
  return open;
}

/**
 * Writers take turns, and on SQLite they block the process: write a few hundred rows at a time, and query no warehouse
 * inside a transaction. A statement that fails there must fail the transaction.
 */
export function store(): Store {
  return opened().client;
}

export function storeProvider(): Provider {
  return opened().provider;
}

/** A model's table, as raw SQL has to name it. */
export function storeTable(model: Prisma.ModelName): string {
  const { schema } = opened();
  return [...(schema === undefined ? [] : [schema]), model].map((name) => `"${name.replaceAll('"', '""')}"`).join('.');
}

export function storeSecret(): string {
  return opened().secret;
}

/** Prisma's code for a write that would repeat a unique key. */
export function isUniqueViolation(error: unknown): boolean {
  return (error as { code?: unknown } | null)?.code === 'P2002';
}

/** Prisma's code for a transaction that could not start, or end, within its time. */
export function isTransactionTimeout(error: unknown): boolean {
  return (error as { code?: unknown } | null)?.code === 'P2028';
}
