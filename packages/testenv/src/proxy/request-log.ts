import type { ProxiedRequest } from './rules.ts';

const MAX_REQUESTS = 50_000;
const MAX_CHARACTERS = 64 * 1024 * 1024;

/** The latest requests. Past either limit the older half goes, so that trimming stays cheap. */
export class RequestLog {
  readonly requests: ProxiedRequest[] = [];
  #characters = 0;

  add(request: ProxiedRequest): void {
    this.requests.push(request);
    this.#characters += request.body.length;
    while (this.requests.length > MAX_REQUESTS || this.#characters > MAX_CHARACTERS) {
      this.#drop(Math.ceil(this.requests.length / 2));
    }
  }

  clear(): void {
    this.#drop(this.requests.length);
  }

  #drop(count: number): void {
    this.requests.splice(0, count);
    this.#characters = this.requests.reduce((sum, { body }) => sum + body.length, 0);
  }
}
