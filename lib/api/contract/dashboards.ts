export const dashboardsContract = {};
