export default {
  /** @param {string} url */
  get(url) {
    throw new Error(`There is no network to fetch ${url} from. Give it as { data: "image/png;base64,..." } instead.`);
  },
};
