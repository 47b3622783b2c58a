export const rollupsRouter = {};
