export { fetch } from "./fetch.js";
export { FormData } from "./form_data.js";
export { Headers } from "./headers.js";
export { Request } from "./request.js";
export { Response } from "./response.js";
export { moduleBytes } from "./wasm.js";
