import { asKubeError, type KubeError } from '@keelson/core';
import { isSecretPath, printable, redactSecretStatus } from '@keelson/core/toolkit';
import { type ApiRequest, isRead, isWrite, parseObject, pathOf } from './api-request.ts';

interface Refusal {
  readonly code: number;
  readonly description: string;
  /** This many attempts show that the operator is stuck. */
  readonly maxAttempts: number;
  /** Since the operator or the scenario last changed anything. */
  attempts: number;
  isReported: boolean;
}

// Gone, already there, changed meanwhile, or held back by a budget: sound operators meet these all the time.
const ROUTINE_CODES = new Set([404, 409, 410, 429]);
const RACING_FIELD = /^metadata\.(uid|resourceVersion|finalizers)/;
// More than the few reconciles that follow an operator's last change.
const RETRY_LOOP_ATTEMPTS = 5;
const MAX_MESSAGE_LENGTH = 500;

/** The operator's writes in one run whose last attempt the server refused. */
export class Refusals {
  readonly #refusals = new Map<string, Refusal>();
  readonly #versions = new Map<string, string | undefined>();
  readonly #scenarioObjects = new Set<string>();

  get all(): string[] {
    return [...this.#refusals.values()].map(({ description }) => description);
  }

  /** Those that the operator has neither reported to its user nor moved on from. */
  get unhandled(): string[] {
    return [...this.#refusals.values()]
      .filter(({ attempts, maxAttempts, isReported }) => !isReported && attempts >= maxAttempts)
      .map(({ description }) => description);
  }

  /** Whether this is the error of a refused write that the operator has told its user about. */
  isReported(error: unknown): boolean {
    const code = asKubeError(error)?.code;
    return [...this.#refusals.values()].some((refusal) => refusal.isReported && refusal.code === code);
  }

  recordOperator(request: ApiRequest, status: number, body: string): void {
    if (isRead(request) || request.isDryRun) return;
    if (isWrite(request)) {
      if (status < 300) this.#recordStored(request, body);
      else if (status < 500) this.#recordRefused(request, status, body);
    } else if (request.plural === 'events' && parseObject(body)?.type === 'Warning') {
      this.#markReported();
    }
  }

  /** The scenario may have taken back what the operator could not do. */
  recordScenario(request: ApiRequest): void {
    if (request.name) this.#scenarioObjects.add(pathOf(request));
    this.resetAttempts();
  }

  resetAttempts(): void {
    for (const refusal of this.#refusals.values()) refusal.attempts = 0;
  }

  #recordStored(request: ApiRequest, body: string): void {
    this.#refusals.delete(targetOf(request));
    const path = pathOf(request);
    const version = parseObject(body)?.metadata?.resourceVersion;
    // Each retry of a reconcile repeats the writes that came before the refused one.
    if (version && version === this.#versions.get(path)) return;
    this.#versions.set(path, version);
    this.resetAttempts();
    if (request.subresource === 'status' || this.#scenarioObjects.has(path)) this.#markReported();
  }

  #recordRefused(request: ApiRequest, code: number, body: string): void {
    const target = targetOf(request);
    const error = asKubeError({ code, body });
    if (!error || ROUTINE_CODES.has(code)) return void this.#refusals.delete(target);
    const { attempts = 0, isReported = false } = this.#refusals.get(target) ?? {};
    this.#refusals.set(target, {
      code,
      description: describe(request, error),
      maxAttempts: isMalformed(error) ? 1 : RETRY_LOOP_ATTEMPTS,
      attempts: attempts + 1,
      isReported,
    });
  }

  #markReported(): void {
    for (const refusal of this.#refusals.values()) refusal.isReported = true;
  }
}

function targetOf(request: ApiRequest): string {
  return `${pathOf(request)} ${request.subresource ?? ''}`;
}

/** An operator may do without a forbidden write, or expect a guard to fail with 422. None means to send nonsense. */
function isMalformed({ code, causes }: KubeError): boolean {
  return code === 422 ? causes.some(({ field }) => field && !RACING_FIELD.test(field)) : code !== 403;
}

function describe(request: ApiRequest, { code, reason, serverMessage, details }: KubeError): string {
  const { verb, plural, name = '*', subresource } = request;
  const status = { code, reason, message: serverMessage, details };
  const { message = '' } = isSecretPath(pathOf(request)) ? redactSecretStatus(status) : status;
  const target = [plural, name, subresource].filter(Boolean).join('/');
  return printable(`${verb} ${target}: ${code} ${message.slice(0, MAX_MESSAGE_LENGTH)}`);
}
