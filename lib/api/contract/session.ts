import { z } from 'zod';
import { ROLES } from '@/lib/accounts/roles';
import { route } from './route';

export const sessionContract = {
  get: route('viewer', 'GET', '/session', 'Who is calling').output(
    z.object({ kind: z.enum(['member', 'token', 'guest']), name: z.string(), role: z.enum(ROLES) }),
  ),
};
