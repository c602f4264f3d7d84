// One call of each kind, in the form that the SDKs of Segment and RudderStack share.
module.exports = (client) => {
  const timestamp = new Date('2024-01-01T00:00:00Z');
  const context = { app: { build: 7 }, locale: 'de-DE' };
  const phone = { anonymousId: 'phone', userId: '1001', timestamp, context };
  for (let price = 1; price <= 40; ++price) {
    client.track({ ...phone, event: 'Buy', properties: { price }, integrations: { All: true } });
  }
  client.identify({ userId: '1002', traits: { age: 30 }, timestamp });
  client.page({ ...phone, name: '404' });
  client.screen({ ...phone, name: 'Home' });
  client.group({ ...phone, groupId: '55' });
  client.alias({ userId: '1002', previousId: '77', timestamp });
};
