export const formatCount = (count) => count.toLocaleString("en");

/** Half goes up, as in Django's floatformat. toFixed() would make 17.82 of 17.825. */
export const formatScore = (score, digits = 2) =>
  score.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits, useGrouping: false });

export const oldestTurns = (count) => (count === 1 ? "the oldest turn" : `the ${formatCount(count)} oldest turns`);

export const capitalise = (word) => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase();

export const CLOCK = { hour: "numeric", minute: "2-digit", timeZoneName: "short" };

/** The time for today, else the date, in the reader's own zone. */
export function formatWhen(timestamp) {
  const [date, now] = [new Date(timestamp), new Date()];
  if (date.toDateString() === now.toDateString()) return date.toLocaleTimeString([], CLOCK);
  const year = date.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString([], { day: "numeric", month: "short", year });
}
