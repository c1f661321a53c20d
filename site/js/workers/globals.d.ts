/** Defined by wasm_exec.js, which comes with Go. */
declare class Go {
  importObject: WebAssembly.Imports;
  env: Record<string, string>;
  exit: (status: number) => void;
  run(instance: WebAssembly.Instance): Promise<void>;
}

/** Defined by the engine once it runs: JSON in, JSON out. */
declare function kgen(operation: string, request: string): string;

/** Written above the service worker by the build. `files` maps each path to its integrity hash. */
declare const DEPLOY: { id: string; pack: string; files: Record<string, string> };
