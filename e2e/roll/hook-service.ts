import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** Resolves to a shell command that has `act` called with its node. As with `systemctl reboot`, it returns first. */
export async function startHookService(act) {
  const server = createServer((request, reply) => reply.end(() => act(request.url.slice(1))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/`;
  return `"${process.execPath}" -e 'fetch("${url}" + process.env.KEELSON_NODE, { method: "POST" })'`;
}
