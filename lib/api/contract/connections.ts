import { z } from 'zod';
import { connectionIdSchema, connectionInputSchema, connectionSchema } from '@/lib/connections/schema';
import { ignoredField } from '@/lib/datasets/schema';
import { connectionInput, done, nextCursor, pageInput, route } from './route';

export const answeredConnectionFields = { id: ignoredField, origin: ignoredField, dialect: ignoredField };

export const connectionsContract = {
  list: route('viewer', 'GET', '/connections', 'The connections that the caller may use')
    .input(z.object(pageInput))
    .output(z.object({ connections: z.array(connectionSchema), nextCursor })),

  save: route('admin', 'PUT', '/connections/{connection}', 'Add or change a connection')
    .input(connectionInputSchema.extend({ connection: connectionIdSchema, ...answeredConnectionFields }).strict())
    .output(connectionSchema),

  remove: route('admin', 'DELETE', '/connections/{connection}', 'Forget a connection; the warehouse is not touched', {
    action: 'Remove a connection',
  })
    .input(z.object(connectionInput))
    .output(done),
};
