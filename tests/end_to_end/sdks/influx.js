const { InfluxDB, Point } = require('@influxdata/influxdb-client');

const [port, token] = process.argv.slice(2);
const influx = new InfluxDB({ url: `http://127.0.0.1:${port}`, token, timeout: 600000 });
const time = new Date('2024-01-01T00:00:00Z');

async function write(precision, point) {
  const writer = influx.getWriteApi('org', 'bucket', precision, { maxRetries: 0 });
  writer.writePoint(point.timestamp(time));
  await writer.close();
}

async function main() {
  await influx.transport.request('/ping', undefined, { method: 'GET' });
  for (const precision of ['ns', 'us', 'ms', 's', 's']) {
    await write(precision, new Point('temp').tag('unit', precision).floatField('value', 21.5));
  }
  await write('ns', new Point('oven, big').tag('room', 'a=b, c').intField('value', -3)
    .uintField('door count', 4).booleanField('hot', true).floatField('tiny', 1e-30)
    .stringField('note', 'a "quote" and \\\ntemp,unit=forged value=1'));
}

main().then(() => ({}), (error) => ({ status: error.statusCode }))
  .then((outcome) => console.log(JSON.stringify(outcome)));
