export const connectionsRouter = {};
