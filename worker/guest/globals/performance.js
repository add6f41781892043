const dateNow = Date.now;

let start = 0;
let startDate = 0;

export function restartClock() {
  start = host.now();
  startDate = dateNow();
}

export const performance = {
  now: () => host.now() - start,
  get timeOrigin() {
    return startDate;
  },
};
