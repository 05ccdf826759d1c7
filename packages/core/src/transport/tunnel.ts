import type { RequestOptions } from 'node:https';
import type { Duplex } from 'node:stream';
import type { SecureContext } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { http, https, tls } from '../built-in-modules.ts';

const TUNNEL_TIMEOUT_MS = 30_000;

/** Opens a CONNECT tunnel to `server` through an HTTP or HTTPS proxy. */
export function openTunnel(proxy: URL, server: URL, clusterCa: RequestOptions['ca']): Promise<Duplex> {
  const target = `${server.hostname}:${server.port || (server.protocol === 'https:' ? 443 : 80)}`;
  const { hostname, port, auth } = urlToHttpOptions(proxy);
  return new Promise((resolve, reject) => {
    const request = (proxy.protocol === 'https:' ? https() : http()).request({
      hostname,
      port,
      method: 'CONNECT',
      path: target,
      agent: false,
      ...(proxy.protocol === 'https:' && { secureContext: alsoTrusting(clusterCa) }),
      timeout: TUNNEL_TIMEOUT_MS,
      // Left to itself, Node would check the proxy's certificate against the Host header, which is the target.
      servername: /^[\d.]+$|:/.test(hostname ?? '') ? '' : (hostname ?? ''),
      headers: {
        host: target,
        ...(auth && { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` }),
      },
    });
    const fail = (message: string, code: string): void => {
      request.destroy();
      reject(Object.assign(new Error(message), { code }));
    };
    request.on('error', reject);
    request.on('timeout', () => fail('the proxy did not answer', 'ETIMEDOUT'));
    request.on('connect', ({ statusCode = 0 }, socket) => {
      socket.setTimeout(0);
      if (statusCode === 200) return resolve(socket);
      socket.destroy();
      fail(`the proxy answered ${statusCode}`, statusCode >= 500 ? 'ECONNREFUSED' : 'EPROXY');
    });
    request.end();
  });
}

/** kubectl checks a proxy against the cluster's authority. The `ca` option would drop the system's authorities. */
function alsoTrusting(ca: RequestOptions['ca']): SecureContext {
  const secureContext = tls().createSecureContext({ allowPartialTrustChain: true });
  for (const pem of [ca ?? []].flat())
    (secureContext.context as { addCACert(pem: unknown): void }).addCACert(pem);
  return secureContext;
}
