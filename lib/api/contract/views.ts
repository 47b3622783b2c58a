export const viewsContract = {};
