/** The names that have a legacy code, with the constant for each. */
const LEGACY = {
  IndexSizeError: [1, "INDEX_SIZE_ERR"],
  HierarchyRequestError: [3, "HIERARCHY_REQUEST_ERR"],
  WrongDocumentError: [4, "WRONG_DOCUMENT_ERR"],
  InvalidCharacterError: [5, "INVALID_CHARACTER_ERR"],
  NoModificationAllowedError: [7, "NO_MODIFICATION_ALLOWED_ERR"],
  NotFoundError: [8, "NOT_FOUND_ERR"],
  NotSupportedError: [9, "NOT_SUPPORTED_ERR"],
  InUseAttributeError: [10, "INUSE_ATTRIBUTE_ERR"],
  InvalidStateError: [11, "INVALID_STATE_ERR"],
  SyntaxError: [12, "SYNTAX_ERR"],
  InvalidModificationError: [13, "INVALID_MODIFICATION_ERR"],
  NamespaceError: [14, "NAMESPACE_ERR"],
  InvalidAccessError: [15, "INVALID_ACCESS_ERR"],
  TypeMismatchError: [17, "TYPE_MISMATCH_ERR"],
  SecurityError: [18, "SECURITY_ERR"],
  NetworkError: [19, "NETWORK_ERR"],
  AbortError: [20, "ABORT_ERR"],
  URLMismatchError: [21, "URL_MISMATCH_ERR"],
  QuotaExceededError: [22, "QUOTA_EXCEEDED_ERR"],
  TimeoutError: [23, "TIMEOUT_ERR"],
  InvalidNodeTypeError: [24, "INVALID_NODE_TYPE_ERR"],
  DataCloneError: [25, "DATA_CLONE_ERR"],
};
const codes = new Map(Object.entries(LEGACY).map(([name, [code]]) => [name, code]));

export class DOMException extends Error {
  /** @param {string | { name?: string, cause?: unknown }} [options] or just the name */
  constructor(message = "", options = "Error") {
    const isName = options === null || typeof options !== "object";
    super(message, isName ? undefined : options);
    const name = `${isName ? options : (options.name ?? "Error")}`;
    Object.defineProperty(this, "name", { value: name, writable: true, configurable: true });
    // The stack that `super` took is headed "Error".
    Error.captureStackTrace(this, new.target);
  }

  get code() {
    return codes.get(this.name) ?? 0;
  }
}

Object.defineProperty(DOMException.prototype, Symbol.toStringTag, { value: "DOMException", configurable: true });
for (const [value, constant] of Object.values(LEGACY)) {
  for (const holder of [DOMException, DOMException.prototype]) Object.defineProperty(holder, constant, { value });
}
