import { b } from "./list-watch-COAhpQzp.js";
export { af as Decide, ag as GuardedWriteOptions, S as Scope, b as ScopeOptions, ah as Write, c as backoffDelay, d as brandError, e as checkBackoff, f as checkCount, g as checkDuration, ai as checkMutator, h as createScope, aj as describeObject, ak as guardedPatch, al as guardedWrite, i as isRecord, m as messageOf, o as onAbort, p as printable, q as quote, am as runMutator, s as startTimer, an as statusWrite, ao as unlessNotFound, u as untilAborted } from "./list-watch-COAhpQzp.js";
import { KubeObject, KubeClient, Resource, Selection, ListWatchOptions, ListWatchEvent, ObjectKey, RetryOptions, Logger } from "./index.js";
import * as ClientNode from "@kubernetes/client-node";
interface DeadlineOptions<Fallback> extends b {
    onTimeout?: (() => Fallback | Promise<Fallback>) | undefined;
}
declare function withDeadline<T, Fallback = never>({ onTimeout, signal, timeoutMs }: DeadlineOptions<Fallback>, work: (signal: AbortSignal) => Promise<T>): Promise<T | Fallback>;
declare class Notifier {
    #private;
    readonly notify: () => void;
    until(condition: () => boolean, signal: AbortSignal | undefined): Promise<void>;
}
declare function notify<Args extends unknown[]>(observer: ((...args: Args) => unknown) | undefined, ...args: Args): void;
declare function safeLogger(logger: Logger | undefined): Logger | undefined;
interface RetryPolicyOptions {
    isStartupError?: ((error: unknown) => boolean) | undefined;
    afterOutageOnly?: boolean | undefined;
}
declare class RetryPolicy {
    #private;
    constructor(options?: RetryPolicyOptions);
    readonly shouldRetry: (error: unknown) => boolean;
    reset(): void;
}
declare function retryThroughOutage<T>(step: (attempt: number) => Promise<T>, options: Omit<RetryOptions, "shouldRetry"> & RetryPolicyOptions): Promise<T>;
declare class TimeSlice {
    #private;
    get isOver(): boolean;
    pause(): Promise<void>;
}
declare function forEachInSlices<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void>;
interface FieldTerm {
    readonly field: string;
    readonly value: string;
    readonly equal: boolean;
    readonly read: (object: object) => string;
}
interface FieldSelector {
    readonly terms: readonly FieldTerm[];
    readonly matches: (object: object) => boolean;
}
declare function parseFieldSelector(resource: Resource, selector?: Selection["fieldSelector"]): FieldSelector;
interface LiveSetOptions<T> extends Selection, RetryPolicyOptions, Pick<ListWatchOptions<T>, "transform" | "idleTimeoutMs" | "backoff"> {
    signal: AbortSignal;
    onChange?: ((event?: ListWatchEvent<T>) => void) | undefined;
}
declare class LiveSet<T extends KubeObject> {
    #private;
    constructor(client: Pick<KubeClient, "list" | "watch">, resource: Resource<T>, options: LiveSetOptions<T>);
    get objects(): ReadonlyMap<string, T>;
    get isCurrent(): boolean;
    get syncs(): number;
    get lastError(): Error | undefined;
    get failure(): Error | undefined;
    get(key: ObjectKey): T | undefined;
    until(condition?: () => boolean, signal?: AbortSignal): Promise<void>;
}
declare function importClientNode(): Promise<typeof ClientNode>;
export {
    LiveSet,
    Notifier,
    RetryPolicy,
    TimeSlice,
    forEachInSlices,
    importClientNode,
    notify,
    parseFieldSelector,
    retryThroughOutage,
    safeLogger,
    withDeadline
};
export type {
    DeadlineOptions,
    FieldSelector,
    FieldTerm,
    LiveSetOptions,
    RetryPolicyOptions
};
