import { CodedError } from '@/lib/core/errors';

export interface Environment {
  secret?: string;
  adminToken?: string;
}

/** The settings that have no flag, because a command line is visible to other users of the machine. */
export function readEnvironment(env: NodeJS.ProcessEnv): Environment {
  if (/^postgres(ql)?:/.test(env.DATABASE_URL ?? '')) {
    const message = 'DATABASE_URL names PostgreSQL, but this version keeps its store in SQLite only. Unset it.';
    throw new CodedError('BAD_REQUEST', message);
  }
  const given = (text: string | undefined): string | undefined => (text?.trim() ? text.trim() : undefined);
  return { secret: given(env.VIEWKEEPER_SECRET), adminToken: given(env.VIEWKEEPER_ADMIN_TOKEN) };
}
