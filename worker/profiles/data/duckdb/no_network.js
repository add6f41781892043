/** DuckDB asks for extensions with this. It must get a refusal: an exception would unwind it with locks held. */
export class XMLHttpRequest {
  /** The last that was asked for. */
  static url = "";

  status = 404;

  /** @type {(method: string, url: string) => void} */
  open = (_method, url) => void (XMLHttpRequest.url = String(url));
  send() {}
  setRequestHeader() {}
  getResponseHeader = () => null;
  getAllResponseHeaders = () => "";
}
