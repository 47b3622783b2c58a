import { store } from '@/lib/store/store';
import { auth } from './auth';

export const SIGN_IN_PATH = '/api/sign-in/';

// better-auth knows a member by an address; `.invalid` can never be anybody's.
const ADMIN = { id: 'admin', name: 'Admin', email: 'admin@viewkeeper.invalid', emailVerified: true, role: 'admin' };

/** A link that signs in the built-in admin once. It replaces any earlier one, which may still lie in a log. */
export async function issueAdminLink(baseUrl: string): Promise<string> {
  await store().user.upsert({ where: { id: ADMIN.id }, create: ADMIN, update: {} });
  await store().verification.deleteMany({ where: { value: { contains: ADMIN.email } } });
  return baseUrl + SIGN_IN_PATH + (await auth().issueSignInToken(ADMIN.email));
}
