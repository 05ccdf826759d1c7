import { checkDuration } from '@keelson/core/toolkit';
import type { Access } from '../access/access.ts';
import { checkReply } from './error-replies.ts';
import { openFrontend } from './frontend.ts';
import type { ConnectionCounts } from './listener.ts';
import { relay, type RelayContext } from './relay.ts';
import { RequestLog } from './request-log.ts';
import {
  type ErrorReply,
  type FaultRule,
  matches,
  type ProxiedRequest,
  type RequestMatch,
  Rules,
} from './rules.ts';
import { upstreamOf } from './upstream.ts';

export interface HoldRule extends FaultRule {
  /** Forwards the held requests and removes the rule. A request whose client has disconnected is dropped. */
  release(): void;
}

/** An HTTPS proxy in front of the API server. If several rules match a request, the oldest applies. */
export interface FaultProxy extends Access {
  readonly url: string;
  /** Oldest first. Past 50,000 requests or 64 MiB of bodies, the older half is dropped. */
  readonly requests: readonly ProxiedRequest[];
  readonly connections: ConnectionCounts;
  /** The watches that are streaming now. */
  readonly openWatches: readonly ProxiedRequest[];

  /** Waits before passing a request on. */
  delay(match: RequestMatch, delayMs: number): FaultRule;
  /** Keeps a request from the server, or with `stage: 'reply'` the server's reply from the client, until released. */
  hold(match: RequestMatch, options?: { stage?: 'request' | 'reply' | undefined }): HoldRule;
  /** Answers with an error, and does not forward the request. */
  fail(match: RequestMatch, reply: ErrorReply): FaultRule;
  /** Answers new watches with 200 and one `ERROR` event. For open ones, see `endWatches`. */
  failWatch(match: RequestMatch, reply: ErrorReply): FaultRule;
  /** The server executes the request, and the client gets a connection reset. */
  loseReply(match: RequestMatch): FaultRule;

  /** Ends the open watches that match, after an `ERROR` event if one is given. Returns how many. */
  endWatches(match?: Omit<RequestMatch, 'times'>, error?: ErrorReply): number;
  /** Drops every open connection. New ones work. */
  cut(): void;
  /** Connections stay open, but nothing passes. With `openOnly`, new connections work, as after a NAT timeout. */
  freeze(options?: { openOnly?: boolean | undefined }): void;
  /** Ends a freeze, and delivers the buffered data. */
  thaw(): void;
  /** Drops every connection and closes the port, so that new ones are refused. */
  startOutage(): void;
  endOutage(): Promise<void>;

  /** Removes all rules, releases what is held, thaws and ends an outage. The log stays. */
  clear(): Promise<void>;
  clearRequests(): void;
  stop(): Promise<void>;
}

/**
 * Starts a proxy whose client acts as `target`: a test environment, or one of its users.
 *
 * @example
 * const proxy = await startFaultProxy(env);
 * const lost = proxy.loseReply({ method: 'POST', times: 1 });
 * await reconcile(proxy.client);
 * assert.equal(lost.hits, 1);
 * await proxy.stop();
 */
export async function startFaultProxy(
  target: Pick<Access, 'kubeConfig' | 'kubeconfigPath'>,
): Promise<FaultProxy> {
  const upstream = await upstreamOf(target);
  const [rules, log] = [new Rules(), new RequestLog()];
  const watches: RelayContext['watches'] = new Map();
  const namespace = target.kubeConfig.getContextObject(target.kubeConfig.getCurrentContext())?.namespace;
  const frontend = await openFrontend(target, namespace, (incoming, response, listener) =>
    relay({ upstream, listener, rules, log, watches }, incoming, response),
  );
  const { access, url, listener } = frontend;
  const holds = new Set<() => void>();
  let isStopped = false;
  const open = async (): Promise<void> => (isStopped ? undefined : listener.open());

  return {
    ...access,
    url,
    requests: log.requests,
    get connections() {
      return listener.connections;
    },
    get openWatches() {
      return [...watches.keys()];
    },
    delay(match, delayMs) {
      checkDuration('delayMs', delayMs ?? NaN);
      return rules.add(match, { type: 'delay', delayMs });
    },
    hold(match, { stage = 'request' } = {}) {
      let letGo = (): void => {};
      const rule = rules.add(match, { type: 'hold', stage, released: new Promise((done) => (letGo = done)) });
      const release = (): void => {
        holds.delete(release);
        rule.remove();
        letGo();
      };
      holds.add(release);
      return Object.assign(rule, { release });
    },
    fail: (match, reply) => rules.add(match, { type: 'fail', reply: checkReply(reply) }),
    failWatch: (match, reply) =>
      rules.add({ ...match, watch: true }, { type: 'failWatch', reply: checkReply(reply) }),
    loseReply: (match) => rules.add(match, { type: 'loseReply' }),
    endWatches(match = {}, error) {
      if (error) checkReply(error);
      const chosen = [...watches].filter(([request]) => matches(match, request));
      for (const [request, end] of chosen) {
        watches.delete(request);
        end(error);
      }
      return chosen.length;
    },
    cut: () => listener.cut(),
    freeze: ({ openOnly = false } = {}) => listener.freeze(openOnly),
    thaw: () => listener.thaw(),
    startOutage: () => listener.close(),
    endOutage: open,
    clear() {
      rules.clear();
      for (const release of holds) release();
      listener.thaw();
      return open();
    },
    clearRequests: () => log.clear(),
    async stop() {
      isStopped = true;
      await frontend.close();
      upstream.agent.destroy();
    },
  };
}
