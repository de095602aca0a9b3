/** A time in the unit that suits it, to at most this many significant digits. */
export function durationText(seconds: number, digits = 3): string {
  const units = [
    [1, "s"],
    [1e-3, "ms"],
    [1e-6, "µs"],
  ] as const;
  // Rounding must not turn 1 ms into 1000 µs.
  const [size, unit] = units.find(([size]) => seconds >= size * 0.999_999_9) ?? [1e-9, "ns"];
  return seconds === 0 ? "0" : `${Number((seconds / size).toPrecision(Math.min(digits, 15)))} ${unit}`;
}
