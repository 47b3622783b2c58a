export const dashboardsRouter = {};
