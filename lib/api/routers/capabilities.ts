export const capabilitiesRouter = {};
