let serial = 0;

/** A trivial job. Its code differs each time, as a model's does, so that no compilation cache serves it. */
export const filter = {
  code: () => `(data) => data.filter((row${++serial}) => row${serial}.risk > 90)`,
  data: [
    { name: "A", risk: 95 },
    { name: "B", risk: 30 },
  ],
  expected: [{ name: "A", risk: 95 }],
};

/** Makes a job of a runner, which takes code and data. */
export const filterOn = (run) => () => run(filter.code(), filter.data);
