import type { ClientRequest, IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import { ConnectionError } from '../errors/connection-error.ts';
import { messageOf, printable } from '../errors/text.ts';
import { http, https, tls } from './network-modules.ts';

const LARGEST_REPLY_BYTES = 256 * 1024 * 1024;

/** One HTTP request. It knows whether any of it can have reached the server. */
export class Exchange {
  readonly response: Promise<IncomingMessage>;
  readonly #request: ClientRequest;
  readonly #description: string;
  #sent = false;

  constructor(options: RequestOptions, body: string | undefined, description: string) {
    this.#description = description;
    const request = (options.protocol === 'https:' ? https() : http()).request(options);
    this.#request = request;
    this.response = new Promise((resolve, reject) => {
      request.on('response', resolve);
      request.on('error', (error) => reject(this.#explain(error)));
    });
    request.on('socket', (socket) => {
      const markSent = (): void => void (this.#sent = true);
      if (socket instanceof tls().TLSSocket && socket.alpnProtocol === null)
        socket.once('secureConnect', markSent);
      else if (socket.connecting) socket.once('connect', markSent);
      else if (socket.writable && !socket.readableEnded) markSent();
      else request.destroy(Object.assign(new Error('the connection was already closed'), { code: 'EPIPE' }));
    });
    request.end(body);
  }

  get reusedSocket(): boolean {
    return this.#request.reusedSocket;
  }

  cancel(): void {
    this.#request.destroy();
  }

  readAll(response: IncomingMessage): Promise<string> {
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      response.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes <= LARGEST_REPLY_BYTES) return;
        reject(new RangeError(`The reply to ${this.#description} is over 256 MiB. Use a smaller pageSize.`));
        this.cancel();
      });
      response.on('end', () => resolve(Buffer.concat(chunks, bytes).toString()));
      response.on('error', (error) => reject(this.#explain(error)));
    });
  }

  async *readPieces(response: IncomingMessage): AsyncGenerator<string> {
    try {
      yield* response.setEncoding('utf8');
    } catch (error) {
      throw this.#explain(error);
    }
  }

  #explain(cause: unknown): ConnectionError {
    const { code = 'ECONNRESET' } = cause as NodeJS.ErrnoException;
    const message = `${this.#description} got no answer: ${messageOf(cause) || code}`;
    return new ConnectionError(printable(message), { code, requestSent: this.#sent, cause });
  }
}
