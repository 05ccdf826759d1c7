import type { Server as HttpServer } from 'node:https';
import { Server } from 'node:net';
import type { Duplex } from 'node:stream';
import { Notifier, withDeadline } from '@keelson/core/toolkit';

const QUIET_MS = 500;
// If a request crosses this on the wire, the API server takes it for the reply, and sends the request again.
const FAREWELL =
  'HTTP/1.1 429 Too Many Requests\r\nretry-after: 0\r\nconnection: close\r\ncontent-length: 0\r\n\r\n';

/** The connections of a server, and how to end them without cutting off a request. */
export class Connections {
  readonly #server: HttpServer;
  readonly #sockets = new Set<Duplex>();
  readonly #secured = new Set<Duplex>();
  readonly #changes = new Notifier();
  #started = 0;
  #running = 0;

  constructor(server: HttpServer) {
    this.#server = server;
    server.on('connection', (socket) => {
      this.#sockets.add(socket);
      socket.once('close', () => {
        this.#sockets.delete(socket);
        this.#changes.notify();
      });
    });
    server.on('secureConnection', (socket) => {
      this.#secured.add(socket);
      socket.once('close', () => this.#secured.delete(socket));
    });
    const finish = (): void => {
      this.#running--;
      this.#changes.notify();
    };
    server.on('request', (_request, response) => {
      this.#started++;
      this.#running++;
      response.on('close', finish);
    });
  }

  /**
   * Stops listening. The API server may be writing to a connection that looks idle, and does not send that request
   * again. So each connection ends with its next reply, and this waits until none is left or none is in use.
   */
  async drain(signal: AbortSignal): Promise<void> {
    // The HTTP server's own close() would end the idle connections at once.
    Server.prototype.close.call(this.#server);
    for (let seen = -1; this.#sockets.size > 0 && seen !== this.#started;) {
      await this.#changes.until(() => this.#running === 0, signal);
      seen = this.#started;
      await this.#waitAtMost(QUIET_MS, () => this.#sockets.size === 0, signal);
    }
  }

  /** Ends every connection, once the last replies have left or `timeoutMs` has passed. */
  async end(timeoutMs: number): Promise<void> {
    await this.#waitAtMost(timeoutMs, () => this.#running === 0);
    if (this.#running === 0) {
      for (const socket of this.#secured) if (socket.writable) socket.end(FAREWELL);
      await this.#waitAtMost(timeoutMs, () => this.#sockets.size === 0);
    }
    for (const socket of this.#sockets) socket.destroy();
    this.#server.close();
  }

  #waitAtMost(timeoutMs: number, condition: () => boolean, signal?: AbortSignal): Promise<void> {
    return withDeadline({ signal, timeoutMs, onTimeout() {} }, (waiting) =>
      this.#changes.until(condition, waiting),
    );
  }
}
