module.exports = {
  sans: require("#sans.ttf"),
  sansBold: require("#sans-bold.ttf"),
  mono: require("#mono.ttf"),
};
