import type * as ChildProcess from 'node:child_process';
import type * as Crypto from 'node:crypto';
import type * as Fs from 'node:fs';
import type * as Http from 'node:http';
import type * as Https from 'node:https';
import type * as Net from 'node:net';
import type * as Tls from 'node:tls';
import type * as Tty from 'node:tty';
import type * as Util from 'node:util';
import type * as Zlib from 'node:zlib';

// An `import` of these runs all their lazy getters, which load a WebSocket client and the root certificates.
// That takes several times as long as loading this whole package.
export const http = (): typeof Http => process.getBuiltinModule('node:http');
export const https = (): typeof Https => process.getBuiltinModule('node:https');
export const tls = (): typeof Tls => process.getBuiltinModule('node:tls');
export const childProcess = (): typeof ChildProcess => process.getBuiltinModule('node:child_process');
export const fs = (): typeof Fs => process.getBuiltinModule('node:fs');
export const net = (): typeof Net => process.getBuiltinModule('node:net');
export const tty = (): typeof Tty => process.getBuiltinModule('node:tty');
export const nodeCrypto = (): typeof Crypto => process.getBuiltinModule('node:crypto');
export const util = (): typeof Util => process.getBuiltinModule('node:util');
export const zlib = (): typeof Zlib => process.getBuiltinModule('node:zlib');
