export const refreshRouter = {};
