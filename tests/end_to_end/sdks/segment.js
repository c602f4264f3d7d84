const { Analytics } = require('@segment/analytics-node');

const [port, writeKey] = process.argv.slice(2);
const client = new Analytics({
  writeKey,
  host: `http://127.0.0.1:${port}`,
  maxRetries: 0,
  httpRequestTimeout: 600000,
});
let failed = false;
client.on('error', () => (failed = true));
require('./calls')(client);
client.closeAndFlush({ timeout: 600000 }).then(() => {
  console.log(JSON.stringify({ failed }));
  process.exit();
});
