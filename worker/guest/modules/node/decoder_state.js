// The bytes in which Node's StringDecoder keeps its state.

export const STATE_LAYOUT = {
  kIncompleteCharactersStart: 0,
  kIncompleteCharactersEnd: 4,
  kMissingBytes: 4,
  kBufferedBytes: 5,
  kEncodingField: 6,
  kSize: 7,
};

/** By the number in kEncodingField. */
export const ENCODINGS = ["ascii", "utf8", "base64", "utf16le", "latin1", "hex", "buffer", "base64url"];
