// The job's default time zone and locale. A job that names neither costs two comparisons.

/** What V8 and ICU have now. `version` counts its changes, for those who keep what depends on it. */
export const region = { timeZone: "UTC", locale: "en-US", version: 0 };

export function setRegion(timeZone = "UTC", locale = "en-US") {
  if (timeZone === region.timeZone && locale === region.locale) return;
  region.version++;
  if (timeZone !== region.timeZone) host.setTimeZone((region.timeZone = timeZone));
  if (locale !== region.locale) host.setLocale((region.locale = locale));
}
