import { V1UserInfo, V1LabelSelector, V1MatchCondition, V1MutatingWebhookConfiguration, V1ValidatingWebhookConfiguration } from "@kubernetes/client-node";
import { Resource, KubeObject, KubeClient, Logger, Abortable } from "@keelson/core";
type Operation = "CREATE" | "UPDATE" | "DELETE";
interface AdmissionContext<T> {
    readonly operation: Operation;
    readonly oldObject: T | undefined;
    readonly namespace: string | undefined;
    readonly dryRun: boolean;
    readonly userInfo: V1UserInfo;
    readonly signal: AbortSignal;
    readonly warn: (message: string) => void;
}
type Validator<T> = (object: T, context: AdmissionContext<T>) => readonly string[] | undefined | void | Promise<readonly string[] | undefined | void>;
type AdmissionMutator<T> = (draft: T, context: AdmissionContext<T>) => unknown;
interface ValidateOptions {
    name?: string | undefined;
    operations?: readonly Operation[] | undefined;
    subresource?: "status" | "ephemeralcontainers" | "resize" | undefined;
    failurePolicy?: "Fail" | "Ignore" | undefined;
    timeoutMs?: number | undefined;
    namespaceSelector?: V1LabelSelector | undefined;
    objectSelector?: V1LabelSelector | undefined;
    matchConditions?: readonly V1MatchCondition[] | undefined;
}
interface MutateOptions extends ValidateOptions {
    operations?: readonly ("CREATE" | "UPDATE")[] | undefined;
    reinvocationPolicy?: "Never" | "IfNeeded" | undefined;
}
interface Converter<Other, Stored> {
    toStorage(object: Other, context: {
        signal: AbortSignal;
    }): Stored | Promise<Stored>;
    fromStorage(object: Stored, context: {
        signal: AbortSignal;
    }): Other | Promise<Other>;
}
type Converters<R extends Resource> = R extends {
    versions: infer Versions extends Record<string, Resource>;
    definition: {
        storage: infer Storage;
    };
} ? {
    [Name in Exclude<keyof Versions, Storage>]: Converter<NonNullable<Versions[Name]["objectType"]>, NonNullable<R["objectType"]>>;
} : Record<string, Converter<KubeObject, NonNullable<R["objectType"]>>>;
type Address = {
    service: {
        namespace: string;
        name: string;
        port?: number | undefined;
    };
} | {
    url: string;
};
interface MetricsRegistry {
    registerMetric(metric: object): void;
}
interface WebhookServerOptions {
    client: Pick<KubeClient, "get" | "list" | "watch" | "create" | "update" | "patch">;
    name: string;
    port: number;
    host?: string | undefined;
    reachedAt: Address;
    certificate: {
        secret: {
            namespace: string;
            name: string;
        };
        lifetimeMs?: number | undefined;
    } | {
        folder: string;
    };
    register?: "all" | "caBundle" | "none" | undefined;
    registry?: MetricsRegistry | undefined;
    logger?: Logger | undefined;
}
declare class WebhookServer {
    #private;
    constructor(options: WebhookServerOptions);
    get isReady(): boolean;
    get port(): number | undefined;
    validate<T extends KubeObject>(resource: Resource<T>, validator: Validator<NoInfer<T>>, options?: ValidateOptions): void;
    mutate<T extends KubeObject>(resource: Resource<T>, mutator: AdmissionMutator<NoInfer<T>>, options?: MutateOptions): void;
    convert<R extends Resource>(resource: R, converters: NoInfer<Converters<R>>): void;
    setupWithManager(manager: {
        registry: MetricsRegistry;
        logger?: Logger | undefined;
        add(server: Pick<WebhookServer, "run">, options: {
            needsLeadership: false;
        }): void;
        addReadyCheck(name: string, check: () => boolean): void;
    }): void;
    manifests(): (V1MutatingWebhookConfiguration | V1ValidatingWebhookConfiguration)[];
    run({ signal, cancel }?: Abortable & {
        cancel?: AbortSignal | undefined;
    }): Promise<void>;
    ready({ signal, timeoutMs }?: Abortable & {
        timeoutMs?: number | undefined;
    }): Promise<void>;
}
export {
    WebhookServer
};
export type {
    Address,
    AdmissionContext,
    AdmissionMutator,
    Converter,
    Converters,
    MetricsRegistry,
    MutateOptions,
    Operation,
    ValidateOptions,
    Validator,
    WebhookServerOptions
};
