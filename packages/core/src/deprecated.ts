// The root keeps these for released programs. They are aliases, since a bundled re-export loses its comment.
import * as toolkit from './toolkit.ts';

/** @deprecated Import it from `@keelson/core/toolkit`. */
export const backoffDelay: typeof toolkit.backoffDelay = toolkit.backoffDelay;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export const brandError: typeof toolkit.brandError = toolkit.brandError;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export const checkBackoff: typeof toolkit.checkBackoff = toolkit.checkBackoff;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export const checkCount: typeof toolkit.checkCount = toolkit.checkCount;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export const checkDuration: typeof toolkit.checkDuration = toolkit.checkDuration;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export const createScope: typeof toolkit.createScope = toolkit.createScope;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export const isRecord: typeof toolkit.isRecord = toolkit.isRecord;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export const messageOf: typeof toolkit.messageOf = toolkit.messageOf;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export const onAbort: typeof toolkit.onAbort = toolkit.onAbort;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export const printable: typeof toolkit.printable = toolkit.printable;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export const quote: typeof toolkit.quote = toolkit.quote;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export const startTimer: typeof toolkit.startTimer = toolkit.startTimer;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export const untilAborted: typeof toolkit.untilAborted = toolkit.untilAborted;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export type Scope = toolkit.Scope;
/** @deprecated Import it from `@keelson/core/toolkit`. */
export type ScopeOptions = toolkit.ScopeOptions;
