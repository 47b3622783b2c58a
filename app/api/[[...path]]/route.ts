import { handleApi } from '@/lib/api/handler';

export const dynamic = 'force-dynamic';

export { handleApi as DELETE, handleApi as GET, handleApi as PATCH, handleApi as POST, handleApi as PUT };
