import { once } from 'node:events';
import type { RequestListener } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { Socket } from 'node:net';
import type { KeyPair } from '../access/certificates.ts';

export interface ConnectionCounts {
  readonly open: number;
  /** Since the start. */
  readonly total: number;
}

/** The proxy's port and its connections, which can be cut, frozen or refused. */
export class Listener {
  readonly #server: Server;
  readonly #port: number;
  /** By the client's port, which a TLS socket shares with the TCP socket under it. */
  readonly #sockets = new Map<number | undefined, Socket>();
  #total = 0;
  #opening: Promise<unknown> | undefined;
  #freeze: { only: WeakSet<Socket> | undefined; thawed: Promise<void>; thaw: () => void } | undefined;

  constructor(port: number, keyPair: KeyPair, onRequest: RequestListener) {
    this.#port = port;
    this.#server = createServer({ ...keyPair, maxHeaderSize: 1024 * 1024 }, onRequest).unref();
    this.#server.keepAliveTimeout = 0;
    this.#server.on('connection', (socket: Socket) => {
      const { remotePort } = socket;
      this.#total++;
      this.#sockets.set(remotePort, socket);
      socket
        .unref()
        .on('close', () => this.#sockets.get(remotePort) === socket && this.#sockets.delete(remotePort));
    });
  }

  get connections(): ConnectionCounts {
    return { open: this.#sockets.size, total: this.#total };
  }

  async open(): Promise<void> {
    await (this.#opening ??= once(this.#server.listen(this.#port, '127.0.0.1'), 'listening'));
  }

  close(): void {
    this.#opening = undefined;
    this.#server.close();
    this.cut();
  }

  cut(): void {
    for (const socket of this.#sockets.values()) socket.destroy();
    this.#sockets.clear();
  }

  /** Ends a connection with a TCP reset, not an orderly close. */
  reset({ remotePort }: Socket): void {
    this.#sockets.get(remotePort)?.resetAndDestroy();
  }

  freeze(openOnly: boolean): void {
    const only = openOnly ? new WeakSet(this.#sockets.values()) : undefined;
    let thaw = (): void => {};
    const thawed = new Promise<void>((resolve) => (thaw = resolve));
    this.#freeze = { thawed, thaw, ...this.#freeze, only };
  }

  thaw(): void {
    this.#freeze?.thaw();
    this.#freeze = undefined;
  }

  /** A promise to wait for if this connection is frozen. */
  frozen({ remotePort }: Socket): Promise<void> | undefined {
    const socket = this.#freeze && this.#sockets.get(remotePort);
    return socket && this.#freeze?.only?.has(socket) !== false ? this.#freeze?.thawed : undefined;
  }
}
