// Plumbing that Keelson's own packages share. It is internal, and changes without notice.
export { backoffDelay, checkBackoff } from './async/backoff.ts';
export { type DeadlineOptions, withDeadline } from './async/deadline.ts';
export { Notifier } from './async/notifier.ts';
export { notify, safeLogger } from './async/notify.ts';
export { onAbort } from './async/on-abort.ts';
export { RetryPolicy, type RetryPolicyOptions, retryThroughOutage } from './async/retry-policy.ts';
export { createScope, type Scope, type ScopeOptions } from './async/scope.ts';
export { Semaphore } from './async/semaphore.ts';
export { untilAborted } from './async/sleep.ts';
export { forEachInSlices, TimeSlice } from './async/time-slice.ts';
export { startTimer } from './async/timer.ts';
export { checkClient } from './client/check-client.ts';
export { unlessNotFound } from './client/get-if-exists.ts';
export { applyCrd } from './crds/apply-crd.ts';
export { checkUpgrade, type UpgradeProblem } from './crds/check-upgrade.ts';
export { findDataLoss, refuseDataLoss, UnsafeUpgradeError } from './crds/data-loss.ts';
export { fieldOf, type JsonSchema, MAX_SCHEMA_DEPTH } from './crds/json-schema.ts';
export { pagesOf, positionOf, resourceOf } from './crds/stored-objects.ts';
export { isNewer, storageOf } from './crds/versions.ts';
export {
  type Decide,
  guardedPatch,
  guardedWrite,
  type GuardedWriteOptions,
  mayHaveLanded,
  type Write,
} from './edit/guarded-write.ts';
export { checkMutator, runMutator } from './edit/mutator.ts';
export { refuseDryRun } from './edit/refuse-dry-run.ts';
export { sendJsonPatch } from './edit/send-difference.ts';
export { editStatus, keepingStatusEdit, statusWrite } from './edit/status.ts';
export { resultOf, writeResult } from './edit/write-result.ts';
export { checkChoice, checkCount, checkDuration } from './errors/arguments.ts';
export { brandError } from './errors/brand.ts';
export { isSecretPath, redactSecretStatus } from './errors/redact.ts';
export { messageOf, printable, quote, shortList } from './errors/text.ts';
export { issueCertificate } from './issue-certificate.ts';
export { isSameJson, stringifyJson } from './objects/deep-json.ts';
export { parseGoDuration } from './objects/go-duration.ts';
export { isRecord } from './objects/json.ts';
export { isBuiltIn } from './objects/resource.ts';
export { TRIMMED } from './objects/trimmed.ts';
export { describeObject } from './objects/kube-object.ts';
export { type FieldSelector, type FieldTerm, parseFieldSelector } from './selectors/field-selector.ts';
export { LiveSet, type LiveSetOptions } from './watch/live-set.ts';
export { importClientNode } from './import-client-node.ts';
export { parseYaml, stringifyYaml } from './objects/yaml.ts';
export { fs, net, nodeCrypto } from './built-in-modules.ts';
