import type { Agent } from 'node:http';
import type { ConnectionOptions } from 'node:tls';
import type { Credentials } from './credentials.ts';
import { http, https, tls } from '../built-in-modules.ts';
import { openTunnel } from './tunnel.ts';

export interface Route {
  readonly server: URL;
  readonly proxy: URL | undefined;
  readonly maxConnections: number;
}

// Under the idle limits of common load balancers, so that we close a connection before they do.
const IDLE_SOCKET_MS = 30_000;

/** The connections for one set of TLS material. Idle ones never keep the process alive. */
export class Pool {
  readonly tlsIdentity: string;
  readonly requests: Agent;
  /** Apart and unlimited, so that open watches never starve requests. */
  readonly watches: Agent;
  /** For the few requests that must not queue behind the others. */
  readonly urgent: Agent;
  readonly #owned: Agent[];

  constructor(route: Route, credentials: Credentials) {
    this.tlsIdentity = credentials.tlsIdentity;
    const socks = route.proxy?.protocol.startsWith('socks') ? credentials.borrowedAgent : undefined;
    this.requests = socks ?? createAgent(route, credentials, route.maxConnections);
    this.watches = socks ?? createAgent(route, credentials, Infinity);
    this.urgent = socks ?? createAgent(route, credentials, Infinity);
    this.#owned = socks ? [] : [this.requests, this.watches, this.urgent];
  }

  /** When one connection turns out dead, the idle ones beside it usually are too. */
  dropIdle(): void {
    for (const agent of this.#owned) {
      for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
    }
  }

  /** Lets running requests finish, and keeps no connection after them. */
  retire(): void {
    for (const agent of this.#owned) agent.maxFreeSockets = 0;
    this.dropIdle();
  }
}

function createAgent({ server, proxy }: Route, credentials: Credentials, maxSockets: number): Agent {
  const pooling = { keepAlive: true, maxSockets, timeout: IDLE_SOCKET_MS };
  const { servername, rejectUnauthorized, ...material } = credentials.tls;
  const secure = server.protocol === 'https:';
  const agent = secure
    ? new (https().Agent)({
        ...pooling,
        // Parsed once, not per connection.
        secureContext: tls().createSecureContext(material),
        // Bun reads these, and ignores the context.
        ...material,
        ...(servername !== undefined && { servername }),
        ...(rejectUnauthorized !== undefined && { rejectUnauthorized }),
      })
    : new (http().Agent)(pooling);
  // It has one server and one identity. Node would build this name from the certificates, twice for each request.
  agent.getName = () => server.host;
  if (proxy) {
    agent.createConnection = (options, done) => {
      openTunnel(proxy, server, material.ca)
        .then((socket) => (secure ? tls().connect({ ...(options as ConnectionOptions), socket }) : socket))
        .then(
          (socket) => done?.(null, socket),
          (error: Error) => done?.(error, undefined as never),
        );
      return undefined;
    };
  }
  return agent;
}
