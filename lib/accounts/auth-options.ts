import type { BetterAuthOptions } from 'better-auth';
import { prismaAdapter } from 'better-auth/adapters/prisma';
import { DAY } from '@/lib/core/time';
import { store, storeProvider, storeSecret } from '@/lib/store/store';
import { hashSecret } from './secrets';

const SESSION_DAYS = 7;

type CommonOptions = Required<
  Pick<
    BetterAuthOptions,
    'baseURL' | 'secret' | 'database' | 'session' | 'advanced' | 'rateLimit' | 'telemetry' | 'logger' | 'databaseHooks'
  >
>;

/** What the instances of better-auth have in common, so that each reads the other's sessions. */
export function commonOptions(baseUrl: string): CommonOptions {
  return {
    baseURL: baseUrl,
    secret: hashSecret(`viewkeeper sessions ${storeSecret()}`),
    database: prismaAdapter(store(), { provider: storeProvider() === 'postgres' ? 'postgresql' : 'sqlite' }),
    // Use does not prolong a session, so the identity provider is asked again every week.
    session: { expiresIn: (SESSION_DAYS * DAY) / 1000, disableSessionRefresh: true },
    advanced: {
      cookiePrefix: 'viewkeeper',
      useSecureCookies: baseUrl.startsWith('https:'),
      ipAddress: { disableIpTracking: true },
    },
    // Its limiter believes X-Forwarded-For; throttle.ts does not.
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    logger: { disabled: true },
    databaseHooks: {
      session: {
        create: {
          after: async ({ userId }) => {
            const now = new Date();
            await store().user.updateMany({ where: { id: userId }, data: { lastSignInAt: now } });
            await store().session.deleteMany({ where: { userId, expiresAt: { lt: now } } });
          },
        },
      },
      // Viewkeeper never calls the provider for a member, so it keeps nothing that could.
      account: {
        create: {
          before: (account) =>
            Promise.resolve({ data: { ...account, accessToken: null, refreshToken: null, idToken: null } }),
        },
      },
    },
  };
}
