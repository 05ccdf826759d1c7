import { checkCount } from '@keelson/core/toolkit';

/** One request that reached the proxy. It holds no headers, and so no credentials. */
export interface ProxiedRequest {
  readonly method: string;
  /** Without the query. */
  readonly path: string;
  readonly query: Readonly<Record<string, string>>;
  readonly watch: boolean;
  /** The body as text. Empty if there is none. */
  readonly body: string;
  /** When it arrived, on the clock of `performance.now()`. */
  readonly receivedAtMs: number;
  /** Absent until the server or a rule answers. For a lost reply, what the server said. */
  readonly status?: number;
}

/** Which requests a fault hits. All given fields must match. */
export interface RequestMatch {
  method?: string | undefined;
  /** A substring of the path, or a regular expression. */
  path?: string | RegExp | undefined;
  watch?: boolean | undefined;
  when?: ((request: ProxiedRequest) => boolean) | undefined;
  /** The rule ends after this many hits. Default: it stays until it is removed. */
  times?: number | undefined;
}

export interface FaultRule {
  readonly hits: number;
  /** Resolves with the first request that the fault hits. */
  readonly arrived: Promise<ProxiedRequest>;
  remove(): void;
}

/** A `Status` is built from the first three fields, unless `body` is given. */
export interface ErrorReply {
  status: number;
  /** Default: the usual one for the status, such as `Conflict` for 409. */
  reason?: string | undefined;
  message?: string | undefined;
  /** A string is sent as `text/plain`, and an object as JSON. */
  body?: string | object | undefined;
  headers?: Readonly<Record<string, string | number>> | undefined;
}

export type Fault =
  | { type: 'delay'; delayMs: number }
  | { type: 'hold'; stage: 'request' | 'reply'; released: Promise<void> }
  | { type: 'fail' | 'failWatch'; reply: ErrorReply }
  | { type: 'loseReply' };

/** A fault that applies to a request, and the function to call when it takes effect. */
export type Hit = Fault & { announce: () => void };

interface Entry {
  match: RequestMatch;
  fault: Fault;
  hits: number;
  arrive: (request: ProxiedRequest) => void;
}

export class Rules {
  readonly #entries = new Set<Entry>();

  add(match: RequestMatch, fault: Fault): FaultRule {
    checkCount('times', match.times);
    const entry: Entry = { match, fault, hits: 0, arrive: () => {} };
    this.#entries.add(entry);
    return {
      get hits() {
        return entry.hits;
      },
      arrived: new Promise((resolve) => (entry.arrive = resolve)),
      remove: () => void this.#entries.delete(entry),
    };
  }

  /** The oldest rule that matches. Its hit is counted. */
  take(request: ProxiedRequest): Hit | undefined {
    const entry = [...this.#entries].find(({ match }) => matches(match, request));
    if (!entry) return undefined;
    if (++entry.hits === entry.match.times) this.#entries.delete(entry);
    return { ...entry.fault, announce: () => entry.arrive(request) };
  }

  clear(): void {
    this.#entries.clear();
  }
}

export function matches({ method, path, watch, when }: RequestMatch, request: ProxiedRequest): boolean {
  return (
    (method === undefined || method.toUpperCase() === request.method) &&
    (watch === undefined || watch === request.watch) &&
    // Unlike `test`, `search` keeps no position in a global pattern.
    (path === undefined ||
      (typeof path === 'string' ? request.path.includes(path) : request.path.search(path) >= 0)) &&
    (when === undefined || when(request))
  );
}
