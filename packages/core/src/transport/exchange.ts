import type { ClientRequest, IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import { StringDecoder } from 'node:string_decoder';
import { ConnectionError } from '../errors/connection-error.ts';
import { messageOf, printable } from '../errors/text.ts';
import { http, https, tls, zlib } from '../built-in-modules.ts';
import { checkReplySize } from './reply-limit.ts';

// Each chunk costs a trip to the thread pool, and the default of 16 KiB makes too many.
const INFLATE_CHUNK_BYTES = 256 * 1024;

/** One HTTP request. It knows whether any of it can have reached the server. */
export class Exchange {
  readonly response: Promise<IncomingMessage>;
  readonly #request: ClientRequest;
  readonly #description: string;
  #sent = false;

  constructor(options: RequestOptions, body: Buffer | undefined, description: string, onSent: () => void) {
    this.#description = description;
    const request = (options.protocol === 'https:' ? https() : http()).request(options);
    this.#request = request;
    this.response = new Promise((resolve, reject) => {
      request.on('response', resolve);
      request.on('error', (error) => reject(this.#explain(error)));
    });
    request.on('socket', (socket) => {
      const markSent = (): void => {
        this.#sent = true;
        onSent();
      };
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

  get sent(): boolean {
    return this.#sent;
  }

  cancel(): void {
    this.#request.destroy();
  }

  /** The limit counts the bytes after inflating. */
  readAll(response: IncomingMessage): Promise<string> {
    return new Promise((resolve, reject) => {
      const gunzip =
        response.headers['content-encoding'] === 'gzip'
          ? zlib().createGunzip({ chunkSize: INFLATE_CHUNK_BYTES })
          : undefined;
      const fail = (error: Error): void => {
        reject(error);
        gunzip?.destroy();
        this.cancel();
      };
      if (gunzip) {
        delete response.headers['content-encoding'];
        delete response.headers['content-length'];
        const message = `The reply to ${this.#description} is not valid gzip. Check any proxy or load balancer in front of the API server.`;
        response
          .pipe(gunzip)
          .on('error', (cause) =>
            fail(new ConnectionError(message, { code: 'EBADREPLY', requestSent: true, cause })),
          );
      }
      const body = gunzip ?? response;
      // Decoded as it comes: megabytes of retained buffers would make V8 collect the whole heap again and again.
      const decoder = new StringDecoder();
      let text = '';
      let bytes = 0;
      body.on('data', (chunk: Buffer) => {
        const tooLarge = checkReplySize((bytes += chunk.length), this.#description);
        text = tooLarge ? '' : text + decoder.write(chunk);
        if (tooLarge) fail(tooLarge);
      });
      body.on('end', () => resolve(text + decoder.end()));
      response.on('error', (error) => fail(this.#explain(error)));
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
    const message = `${this.#description} got no response: ${messageOf(cause) || code}`;
    return new ConnectionError(printable(message), { code, requestSent: this.#sent, cause });
  }
}
