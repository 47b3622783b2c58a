import { api } from '../implement';

export const sessionRouter = {
  get: api.session.get.handler(({ context }) => context.actor),
};
