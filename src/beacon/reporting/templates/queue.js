const PAGE_SIZE = 500, MAX_PRINTED_ROWS = 10000, MAX_ROWS_WITHOUT_DEBOUNCE = 20000;
const parseData = id => JSON.parse(getElement(id).textContent);
const settings = parseData("settings");
const trials = parseData("trials").map(([trial_id, title, condition, url]) => ({trial_id, title, condition, url}));
const indexByText = new Map();
const rows = parseData("rows").map(([trial, section, text, probability, reading, disagrees, note, category], order) => {
  if (!indexByText.has(text)) indexByText.set(text, indexByText.size);
  return {order, trial: trials[trial], section, text, textIndex: indexByText.get(text), probability, reading, disagrees, note, category};
});
getElement("rows").remove();
const search = createSearch([...indexByText.keys()], parseData("vocabulary"));
const form = getElement("filters"), body = document.querySelector("tbody");
const defaultSort = settings.ranked ? "-probability" : "order";
let sort = defaultSort, sortedBy = "order", matching = [], query, summary, debounceTimer;

function explainDecision({reading, disagrees, section, note}) {
  if (note.includes("disease rule")) return [createElement("span", {className: "muted"}, note[0].toUpperCase() + note.slice(1))];
  const description = settings.descriptions[reading];
  if (disagrees) return [createElement("b", {}, "⚑ Check: "), `listed under ${SECTION_NAMES[section]}, but ${description.toLowerCase()}`];
  return [description, note && createElement("div", {className: "muted note"}, note)];
}

let previousTrial;
const list = createPagedList(body, getElement("more"), PAGE_SIZE, row => {
  const {trial} = row, createCell = (className, ...children) => createElement("td", {className}, ...children);
  const trialButton = trial.trial_id && createElement("button", {className: "show-trial", onclick: () => showTrial(trial), ariaLabel: `Whole trial ${trial.trial_id}`}, "whole trial");
  const tableRow = createElement("tr", {className: row.disagrees ? "disagrees" : ""},
    createCell(trial === previousTrial ? "trial continued" : "trial", createRegistryLink(trial), trial !== previousTrial && trialButton,
      createElement("div", {title: trial.title}, trial.title), createElement("div", {className: "muted", title: formatConditions(trial, Infinity)}, formatConditions(trial))),
    createCell("section", createSectionTag(row.section)),
    createCell("text", ...highlightSpans(row.text, query.findSpans(row.textIndex))),
    createCell("probability", row.probability.toFixed(3)),
    createCell("reading", ...explainDecision(row)),
    settings.categories && createCell("category", row.category));
  previousTrial = trial;
  return tableRow;
});

// The URL hash holds the view, so that Back, a reload and a bookmark restore it.
function buildHash() {
  const view = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  if (sort !== defaultSort) view.set("sort", sort);
  if (list.shown > PAGE_SIZE) view.set("shown", list.shown);
  return `#${view}`;
}

list.onchange = () => {
  getElement("count").textContent = summary + (list.shown < matching.length ? ` The first ${formatNumber(list.shown)} are shown.` : "");
  history.replaceState(null, "", buildHash());
};

const countTrials = subset => new Set(subset.map(row => row.trial.trial_id).filter(Boolean)).size;
const totalTrialCount = countTrials(rows);

function refreshTable(shown = PAGE_SIZE) {
  const column = sort.replace("-", ""), sign = sort === column ? 1 : -1;
  if (sort !== sortedBy) rows.sort((a, b) => sign * ((a[column] > b[column]) - (a[column] < b[column])) || a.order - b.order);
  sortedBy = sort;
  for (const heading of document.querySelectorAll("th")) heading.ariaSort = heading.dataset.sort !== column ? null : sign > 0 ? "ascending" : "descending";

  const filters = Object.fromEntries(new FormData(form));
  const ids = [filters.trial, ...filters.trial.split(/[,;\s]+/)].map(id => id.trim().toLowerCase()).filter(Boolean);
  const terms = filters.condition.toLowerCase().split(/\s+/).filter(Boolean);
  const searchText = filters.search.trim().toLowerCase();
  const isId = searchText.length > 5 && trials.some(trial => trial.trial_id.toLowerCase() === searchText);
  if (isId) ids.push(searchText);
  for (const trial of trials) {
    trial.isSelected = (!ids.length || ids.includes(trial.trial_id.toLowerCase()))
      && terms.every(term => `${trial.condition} ${trial.title}`.toLowerCase().includes(term));
  }
  query = search(isId ? "" : filters.search);
  const activeFilters = ["section", "reading", "category"].filter(name => filters[name]);
  matching = rows.filter(row => row.trial.isSelected && (row.disagrees || !filters.disagrees)
    && activeFilters.every(name => `${row[name]}` === filters[name]) && query.matches(row.textIndex));
  summary = `${formatNumber(matching.length)} of ${formatCount(rows.length, "statement")}`
    + (totalTrialCount ? `, in ${formatNumber(countTrials(matching))} of ${formatCount(totalTrialCount, "trial")}.` : ".")
    + (query.names.length ? ` Other names for ${query.names.join(" and ")} count too.` : "")
    + (ids.length && !trials.some(trial => trial.isSelected) ? " A trial id must be whole." : "");
  previousTrial = null;
  list.show(matching, shown);
}

function restoreView() {
  const view = new URLSearchParams(location.hash.slice(1));
  for (const field of form.elements) {
    if (field.type === "checkbox") field.checked = view.has(field.name);
    else field.value = view.get(field.name) ?? "";
  }
  sort = view.get("sort") ?? defaultSort;
  refreshTable(Math.min(+view.get("shown") || PAGE_SIZE, MAX_PRINTED_ROWS));
}

function showTrial(trial) {
  history.pushState(null, "", `#${new URLSearchParams({trial: trial.trial_id, sort: "order"})}`);
  restoreView();
  form.elements.trial.focus();
}

for (const category of [...new Set(rows.map(row => row.category))].filter(Boolean).sort()) form.elements.category.add(new Option(category));
for (const heading of document.querySelectorAll("th[data-sort]")) {
  heading.onclick = () => {
    const column = heading.dataset.sort, [first, second] = column === "probability" ? [`-${column}`, column] : [column, `-${column}`];
    sort = sort === first && column !== "order" ? second : first;
    refreshTable();
  };
}
form.oninput = () => {
  clearTimeout(debounceTimer);
  if (rows.length <= MAX_ROWS_WITHOUT_DEBOUNCE) refreshTable();
  else debounceTimer = setTimeout(refreshTable, 200);
};
form.onsubmit = event => event.preventDefault();
let shownBeforePrint;
addEventListener("beforeprint", () => list.grow(Math.max(0, MAX_PRINTED_ROWS - (shownBeforePrint = list.shown))));
addEventListener("afterprint", () => refreshTable(shownBeforePrint));
addEventListener("popstate", restoreView);
restoreView();
