// Times on a named zone's clock, from the browser's own tables. An empty zone is the browser's.

const formats = new Map<string, Intl.DateTimeFormat>();

/** Making a format is slow, and a table needs one for each row. */
function format(zone: string, options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat {
  const key = JSON.stringify([zone, options]);
  const made = formats.get(key) ?? new Intl.DateTimeFormat("en-GB", zone === "" ? options : { ...options, timeZone: zone });
  formats.set(key, made);
  return made;
}

/** In the server's style. It gives the zone's offset, since a name such as CST means several zones. */
export function timeText(time: number, zone: string): string {
  const year = new Date(time).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const day = format(zone, { weekday: "short", day: "numeric", month: "short", year }).format(time).replace(",", "");
  const clock = format(zone, { hour: "2-digit", minute: "2-digit", timeZoneName: "shortOffset" }).format(time);
  return `${day}, ${clock.replace(/GMT(\+0$)?/, "UTC")}`;
}

/** What the zone's clock reads, as a `datetime-local` field writes it. */
export function clockReading(time: number, zone: string): string {
  const digits = "2-digit";
  const options = { year: "numeric", month: digits, day: digits, hour: digits, minute: digits, hourCycle: "h23" } as const;
  const parts = format(zone, options).formatToParts(time);
  const part = (type: string): string => parts.find((each) => each.type === type)?.value ?? "";
  return `${part("year").padStart(4, "0")}-${part("month")}-${part("day")}T${part("hour")}:${part("minute")}`;
}

/** The reader's own comes first. */
export function timeZones(): string[] {
  return [...new Set([new Intl.DateTimeFormat().resolvedOptions().timeZone, "UTC", ...Intl.supportedValuesOf("timeZone")])];
}
