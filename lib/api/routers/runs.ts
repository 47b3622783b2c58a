export const runsRouter = {};
