export type HttpMethod = 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface TransportRequest {
  readonly method: HttpMethod;
  /** Checked and percent-encoded, without the query. */
  readonly path: string;
  readonly query: URLSearchParams;
  /** With lower-case names. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | undefined;
  /** Aborts when the caller gives up or a deadline passes, and always once the client is done with the request. */
  readonly signal: AbortSignal;
  /** It must not wait behind other requests for a connection. */
  readonly urgent?: boolean | undefined;
}

export interface TransportResponse<Body = string> {
  readonly status: number;
  /** With lower-case names. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: Body;
}

/** Carries requests. It resolves for every status, and rejects only when there is no answer. */
export interface Transport {
  /** The server's host and port, for metrics. */
  readonly host?: string | undefined;
  send(request: TransportRequest): Promise<TransportResponse>;
  /** For watches: resolves once the headers are in. The pieces of the body may end anywhere. */
  stream(request: TransportRequest): Promise<TransportResponse<AsyncIterable<string>>>;
  /** False if no try of this request can have reached the server. Without it, a timeout has `requestSent: true`. */
  wasSent?(request: TransportRequest): boolean;
  close(): void;
}
