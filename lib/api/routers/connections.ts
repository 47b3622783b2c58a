import { assertSignedIn, canUseConnection } from '@/lib/accounts/actor';
import { deleteConnection, editConnection, listConnections } from '@/lib/connections/connections';
import { api } from '../implement';
import { paginate } from '../paginate';

export const connectionsRouter = {
  list: api.connections.list.handler(async ({ input, context }) => {
    const usable = (await listConnections()).filter(({ id }) => canUseConnection(context.actor, id));
    const { items, nextCursor } = paginate(usable, input, ({ id }) => id);
    return { connections: items, nextCursor };
  }),

  save: api.connections.save.handler(({ input: { connection, ...input }, context }) => {
    assertSignedIn(context.actor, 'change a connection');
    return editConnection(connection, input);
  }),

  remove: api.connections.remove.handler(async ({ input, context }) => {
    assertSignedIn(context.actor, 'remove a connection');
    await deleteConnection(input.connection);
    return { ok: true };
  }),
};
