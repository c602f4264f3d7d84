// Unlike Python, Node can end its side with TLS's own close_notify and go on reading.
const [port, token] = process.argv.slice(2);
const socket = require('tls').connect(port, '127.0.0.1', () => {
  socket.end(`${JSON.stringify({ token })}\n${'{"device":"d","temp":1}\n'.repeat(1000)}`);
});
socket.pipe(process.stdout);
