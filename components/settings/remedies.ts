import type { Capability } from '@/lib/connections/check-schema';
import { unique } from '@/lib/core/collections';

/** A remedy is either server configuration, which is XML, or GRANTs. */
function isConfiguration(statement: string): boolean {
  return statement.startsWith('<');
}

/** Leaves out what lets Viewkeeper read data or write, which an admin should grant one by one. */
export function monitoringGrants(lacking: readonly Pick<Capability, 'group' | 'statements'>[]): string[] {
  const statements = lacking.filter(({ group }) => group === 'monitor').flatMap((capability) => capability.statements);
  return unique(statements).filter((statement) => !isConfiguration(statement));
}

/** Text that can be pasted whole. */
export function scriptOf(statements: readonly string[]): string {
  return statements.map((statement) => (isConfiguration(statement) ? statement : `${statement};`)).join('\n');
}
