// Given options, V8 builds a new Intl object for each call of toLocaleDateString or localeCompare, which takes far
// longer than using one. Scripts call them for every row, so these versions keep the objects. Whatever is unusual or
// wrong goes to V8's own method.

import { apply, define, getPrototypeOf, objectPrototype, stringify, unbind } from "../runtime/intrinsics.js";
import { region } from "./region.js";

/** @typedef {Record<string, any>} Options */
/** @typedef {(first: any, second?: any) => unknown} Use the `format` or `compare` of an Intl object */

const MOST_KEPT = 32;
const DATE_FIELDS = ["weekday", "year", "month", "day", "dateStyle"];
const TIME_FIELDS = ["dayPeriod", "hour", "minute", "second", "fractionalSecondDigits", "timeStyle"];

const { create, getOwnPropertyNames } = Object;
const { Collator, DateTimeFormat, NumberFormat, Segmenter } = Intl;
const { isDate } = host.types;
const getTime = unbind(Date.prototype.getTime);
const localeCompare = unbind(String.prototype.localeCompare);
const numberToLocaleString = unbind(Number.prototype.toLocaleString);
const segment = unbind(Segmenter.prototype.segment);

/**
 * Gives a function that remembers what `make` gave for a locale and options, and gives nothing unless both are plain.
 * @param {(locale: string | undefined, options: Options) => Use | undefined} make may change `options`
 * @returns {(locale: unknown, options: any) => Use | undefined}
 */
function keeping(make) {
  /** @type {Record<string, Use | undefined>} */
  let kept = create(null);
  let count = 0;
  return (locale, options) => {
    if (locale !== undefined && typeof locale !== "string") return undefined;
    if (typeof options !== "object" || options === null || getPrototypeOf(options) !== objectPrototype)
      return undefined;
    const names = getOwnPropertyNames(options);
    /** @type {Options} */
    const copy = {};
    let key = `${region.version}${stringify(locale)}`;
    for (let index = 0; index < names.length; index++) {
      const value = (copy[names[index]] = options[names[index]]);
      const type = typeof value;
      if (type !== "string" && type !== "number" && type !== "boolean" && type !== "undefined") return undefined;
      key += `,${stringify(names[index])}:${type === "string" ? stringify(value) : value}`;
    }
    if (key in kept) return kept[key];
    if (count++ === MOST_KEPT) {
      kept = create(null);
      count = 1;
    }
    try {
      return (kept[key] = make(locale, copy));
    } catch {
      return undefined;
    }
  };
}

/**
 * @param {Options} options
 * @param {string[]} fields
 */
function hasAny(options, fields) {
  for (let index = 0; index < fields.length; index++) if (options[fields[index]] !== undefined) return true;
  return false;
}

/**
 * Each method shows all of its own fields unless the options name one, and refuses the other's style.
 * @param {"toLocaleString" | "toLocaleDateString" | "toLocaleTimeString"} name
 * @param {{ showsDate: boolean, showsTime: boolean }} parts
 */
function replaceDateMethod(name, { showsDate, showsTime }) {
  const original = Date.prototype[name];
  const formatFor = keeping((locale, options) => {
    if ((!showsDate && options.dateStyle !== undefined) || (!showsTime && options.timeStyle !== undefined))
      return undefined;
    if (!(showsDate && hasAny(options, DATE_FIELDS)) && !(showsTime && hasAny(options, TIME_FIELDS))) {
      if (showsDate) options.year = options.month = options.day = "numeric";
      if (showsTime) options.hour = options.minute = options.second = "numeric";
    }
    return new DateTimeFormat(locale, options).format;
  });
  const methods = {
    /** @this {unknown} */
    [name](/** @type {unknown} */ locale = undefined, /** @type {unknown} */ options = undefined) {
      const time = options !== undefined && isDate(this) ? getTime(this) : NaN;
      const format = time === time && formatFor(locale, options);
      return format ? format(time) : apply(original, this, [locale, options]);
    },
  };
  define(Date.prototype, name, methods[name], false);
}

replaceDateMethod("toLocaleString", { showsDate: true, showsTime: true });
replaceDateMethod("toLocaleDateString", { showsDate: true, showsTime: false });
replaceDateMethod("toLocaleTimeString", { showsDate: false, showsTime: true });

const numberFormatFor = keeping((locale, options) => new NumberFormat(locale, options).format);
const comparisonFor = keeping((locale, options) => new Collator(locale, options).compare);

// These are assigned, and so stay as hidden from enumeration as V8's were.
Object.assign(Number.prototype, {
  /** @this {unknown} */
  toLocaleString(/** @type {unknown} */ locale = undefined, /** @type {unknown} */ options = undefined) {
    const format = typeof this === "number" && numberFormatFor(locale, options);
    return format ? format(this) : numberToLocaleString(this, locale, options);
  },
});

Object.assign(String.prototype, {
  /** @this {unknown} */
  localeCompare(
    /** @type {unknown} */ other,
    /** @type {unknown} */ locale = undefined,
    /** @type {unknown} */ options = undefined,
  ) {
    if (options === undefined) return localeCompare(this, other, locale);
    const compare = typeof this === "string" && typeof other === "string" && comparisonFor(locale, options);
    return compare ? compare(this, other) : localeCompare(this, other, locale, options);
  },
});

Object.assign(Segmenter.prototype, {
  // It copies the text into ICU. Entering a function lets that garbage be collected: see engine/intl_garbage.h.
  segment(/** @type {unknown} */ text) {
    return segment(this, text);
  },
});
