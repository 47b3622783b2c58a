export const capabilitiesContract = {};
