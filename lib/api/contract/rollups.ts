export const rollupsContract = {};
