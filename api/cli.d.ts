import { Abortable, Writer } from "@keelson/core";
interface RunCliOptions extends Abortable {
    stdout?: Writer | undefined;
    stderr?: Writer | undefined;
}
declare function runCli(args: readonly string[], options?: RunCliOptions): Promise<number>;
export {
    runCli
};
export type {
    RunCliOptions
};
