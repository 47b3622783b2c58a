export const viewsRouter = {};
