// The explorer's data, as rows. analyses/keywords/explorer/packing.py describes the format.
"use strict";
function explorerRows(data) {
  const { groups } = data;
  const DIGITS = new Uint8Array(128);
  [..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((each, value) => (DIGITS[each.charCodeAt(0)] = value));

  function unpack({ text, least, places, digits, top }) {
    const [values, unit, base] = [[], 10 ** places, 10 ** digits];
    const significant = (code) => code && (code % base) * 10 ** (top - Math.floor(code / base) - digits + 1);
    for (let at = 0, code = 0, scale = 1; at < text.length; at++) {
      const digit = DIGITS[text.charCodeAt(at)];
      code += (digit % 32) * scale;
      scale *= 32;
      if (digit >= 32) continue;
      values.push(!code ? NaN : digits ? significant(code - 1 + least) : (code - 1 + least) / unit);
      code = 0;
      scale = 1;
    }
    return values;
  }

  // Each packed column is read when it is first needed.
  function lazily(packed) {
    const known = {};
    return (key) => (known[key] ??= key in packed ? unpack(packed[key]) : []);
  }

  const [column, spellings, contexts, time] = [data.columns, data.spellings, data.contexts, data.time].map(lazily);
  const [termOf, groupOf, verdictOf] = ["term", "group", "verdict"].map(column);
  const counts = unpack(data.counts);
  const usesIn = (term, group) => counts[term * groups.length + group];
  const uses = (row) => usesIn(termOf[row], groupOf[row]);
  const verdict = (row) => data.verdicts[verdictOf[row]];
  const isKeyword = (row) => verdict(row).value === "keyword";
  const everyRow = termOf.map((_, row) => row);
  const height = data.fields.find(({ key }) => key === ("effect" in data.columns ? "effect" : "log_ratio"));
  // Rows arrive ranked within each group.
  const rank = [];
  for (const row of everyRow) rank.push(groupOf[row] === groupOf[row - 1] ? rank[row - 1] + 1 : 1);

  return { column, spellings, contexts, time, termOf, groupOf, usesIn, uses, verdict, isKeyword, everyRow, height, rank };
}
