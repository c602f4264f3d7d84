const Analytics = require('@rudderstack/rudder-sdk-node');

const [port, writeKey] = process.argv.slice(2);
let failed = false;
const client = new Analytics(writeKey, {
  dataPlaneUrl: `http://127.0.0.1:${port}`,
  flushInterval: 10,
  retryCount: 0,
  errorHandler: () => (failed = true),
});
require('./calls')(client);
process.once('beforeExit', () => console.log(JSON.stringify({ failed })));
