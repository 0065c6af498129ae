// The answer for one word.
"use strict";
function explorerPanel(data, rows, writing, { asked, view, ask, choose }) {
  const { groups, terms, say } = data;
  const { column, contexts, termOf, groupOf, usesIn, uses, verdict, isKeyword, everyRow, height } = rows;
  const { part, whole, rate, times, measured, pIs, fill, element, button, swatch, table } = writing;
  const overTime = explorerPeriods(data, rows, writing);

  function explanation(row) {
    const group = groups[groupOf[row]];
    const facts = { ...group, group: group.name, count: whole(uses(row)), p: pIs("p", row), q: pIs("q", row) };
    for (const key of ["other_count", "users", "most", "kept", "other_kept"]) facts[key] = whole(column(key)[row]);
    for (const key of ["times", "low", "high"]) facts[key] = times(column(key)[row]);
    facts.reason = fill(data.reasons[column("reason")[row]], facts);
    const outcomes = {
      keyword: say.is_keyword,
      "not confirmed": say.not_confirmed,
      "too rare to tell": say.too_rare,
      "no clear difference": say.unclear,
      "too few units to tell": say.too_few_units,
    };
    const interval = Number.isFinite(column("low")[row]) && verdict(row).value !== "too few units to tell" ? [say.interval] : [];
    return fill([say.uses, ...interval, outcomes[verdict(row).value] ?? say.untested].join(" "), facts);
  }

  function everyGroup(term, rows) {
    const perMillion = (number) => (1e6 * usesIn(term, number)) / groups[number].tokens;
    const lines = [...groups.keys()].sort((a, b) => perMillion(b) - perMillion(a)).map((number) => {
      const row = rows.find((each) => groupOf[each] === number);
      const outcome = row === undefined ? say.used_less : row === view.chosen ? verdict(row).shown : button(verdict(row).shown, () => choose(row));
      return [swatch(groups[number]), outcome, whole(usesIn(term, number)), rate(perMillion(number))];
    });
    return table("llrr", [say.group_heading, say.verdict_heading, say.uses_heading, say.rate_heading], lines);
  }

  function contextOf(row) {
    const group = groups[groupOf[row]];
    const lines = [];
    contexts("lineRows").forEach((each, place) => {
      if (each !== row) return;
      const [before, word, after] = data.contexts.lines.slice(3 * place, 3 * place + 3);
      const source = data.contexts.sources[contexts("lineSources")[place]];
      lines.push(element("li", {}, element("bdi", {}, before, element("b", {}, word), after), " ", element("code", {}, source)));
    });
    const strips = (data.contexts.strips[row] ?? []).flatMap((heights, side) => {
      const bars = [...heights].map((each) => element("span", { style: `height:${(each.charCodeAt() - 65) * 11}%;background:${side ? "var(--muted)" : group.colour}` }));
      const title = fill(say.strip, { group: side ? group.rest : group.name });
      return bars.length ? [element("div", { className: "caption" }, title), element("div", { className: "strip" }, ...bars)] : [];
    });
    return [...(data.time ? overTime(termOf[row]) : []), lines.length ? element("ul", {}, ...lines) : element("p", {}, say.not_quoted), ...strips];
  }

  function showWord(term, note) {
    const rows = everyRow.filter((row) => termOf[row] === term).sort((a, b) => isKeyword(b) - isKeyword(a) || column(height.key)[b] - column(height.key)[a]);
    const inGroup = (name) => rows.find((each) => groups[groupOf[each]].name === name);
    const row = (view.chosen = inGroup(asked.of) ?? inGroup(asked.group) ?? rows[0]);
    const marked = rows.filter(isKeyword).map((each) => groups[groupOf[each]].name);
    const outcome = marked.length ? fill(say.keyword_of, { groups: new Intl.ListFormat("en-GB").format(marked) }) : say.no_keyword;
    part("word").replaceChildren(
      element("h4", {}, element("bdi", {}, terms[term])),
      ...note,
      element("p", {}, element("b", {}, outcome), " ", explanation(row)),
      everyGroup(term, rows),
    );
    part("context").replaceChildren(...contextOf(row));
    const measures = table("lrl", [say.measure_heading, say.value_heading, say.gloss_heading], data.fields.map(({ key, heading, gloss }) => [heading, measured(key, row), gloss]));
    const open = part("measures").querySelector("details")?.open ?? true;
    part("measures").replaceChildren(element("details", { open }, element("summary", {}, fill(say.measures, { group: groups[groupOf[row]].name })), measures));
  }

  function showNoWord(note) {
    view.chosen = null;
    const similar = note.length ? [...new Set(view.shown.slice(0, 200).map((row) => termOf[row]))].slice(0, 6) : [];
    const links = similar.flatMap((term) => [" ", button(terms[term], () => ask({ word: terms[term], of: "" }))]);
    part("word").replaceChildren(...note, ...(links.length ? [element("p", {}, say.similar, ...links)] : []));
    part("context").replaceChildren();
    part("measures").replaceChildren();
  }

  return { showWord, showNoWord };
}
