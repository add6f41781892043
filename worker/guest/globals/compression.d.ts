/** A stream that is being compressed or decompressed. Its memory counts towards the job's until it is closed or collected. */
type CodecHandle = { readonly codec: unique symbol };

/** What worker/bindings/compression/ adds to `host`. */
interface Builtins {
  /**
   * Undefined where the library refuses the settings. `parameters` holds keys and values in turn, as the library numbers
   * them. zlib's keys are 0 for windowBits (15 is zlib's format, 31 gzip, -15 raw), 1 level, 2 memLevel and 3 strategy.
   */
  openCodec(
    library: "zlib" | "brotli" | "zstd",
    compresses: boolean,
    parameters: Int32Array,
    dictionary?: ArrayBufferView,
    pledgedSize?: number,
  ): CodecHandle | undefined;
  /**
   * Works until the input is used up, the output is full or the stream ends. `flush` is the library's own: 0 goes on,
   * and 4 finishes for zlib, 2 for the others. `error` is the library's number, or 0. Input that stops short is no error.
   */
  stepCodec(
    codec: CodecHandle,
    flush: number,
    input: Uint8Array,
    output: Uint8Array,
  ): [read: number, written: number, hasEnded: boolean, error: number, message: string];
  /** For zlib's compressor, once its input so far is flushed. */
  setCodecLevel(codec: CodecHandle, level: number, strategy: number): void;
  closeCodec(codec: CodecHandle): void;
  crc32(bytes: ArrayBufferView, before: number): number;
}
