"use strict";
const PAGE_SIZE = 300; // rows rendered at a time, so that a page of 20,000 trials opens quickly
const trials = JSON.parse(document.getElementById("trials").textContent);
const topics = [...document.querySelectorAll(".topic")].map((name) => name.textContent);
const filters = [...document.querySelectorAll("thead select")];
const body = document.querySelector("tbody");
const [search, openAll, more, count] = ["search", "open-all", "more", "count"].map((id) =>
  document.getElementById(id),
);
let limit = PAGE_SIZE;

const formatAnswer = (answer) => answer.replace("_", " ");

function appendElement(parent, tag, className = "", text = "") {
  const child = parent.appendChild(document.createElement(tag));
  if (className) child.className = className;
  child.textContent = text;
  return child;
}

function matchesFilters(trial) {
  const searchText = [trial.id, trial.title, trial.status, trial.phase].join(" ").toLowerCase();
  const matchesFilter = ({ value }, column) => {
    const answer = trial.cells[column].answer;
    return !value || (value === "open" ? answer !== "excluded" : answer === value);
  };
  return searchText.includes(search.value.trim().toLowerCase()) && filters.every(matchesFilter);
}

function drawHeading(row, trial) {
  const heading = appendElement(row, "th", "trial");
  heading.scope = "row";
  const isLinked = trial.url.startsWith("https://");
  const name = appendElement(heading, isLinked ? "a" : "span", "id", trial.id || "Trial without an id");
  if (isLinked) Object.assign(name, { href: trial.url, target: "_blank", rel: "noreferrer" });
  appendElement(heading, "span", "title", ` ${trial.title}`);
  const ages = [trial.min_age && `from ${trial.min_age}`, trial.max_age && `to ${trial.max_age}`];
  const sex = trial.sex === "All" ? "" : trial.sex;
  const details = [trial.status, trial.phase, ages.join(" ").trim().toLowerCase(), sex];
  appendElement(heading, "div", "metadata", details.filter(Boolean).join(" · "));
}

function drawEvidence(container, cell, topic) {
  const box = appendElement(container, "div", `quotes ${cell.answer}`);
  appendElement(box, "strong", "", `${topic}: ${formatAnswer(cell.answer)}`);
  if (!cell.evidence.length) appendElement(box, "p", "", "No criterion names this topic.");
  for (const { section, segments, takes_stance } of cell.evidence) {
    const quote = appendElement(box, "p");
    const origin = section === "unknown" ? "no heading" : section;
    appendElement(quote, "span", "section", takes_stance ? `${origin} ` : `${origin}, takes no stance `);
    segments.forEach((segment, index) => appendElement(quote, index % 2 ? "mark" : "span", "", segment));
  }
}

function drawTrial(trial, withEvidence) {
  const row = appendElement(body, "tr", "answers");
  const evidenceRow = appendElement(body, "tr", "evidence");
  const container = appendElement(evidenceRow, "td");
  container.colSpan = topics.length + 1;
  drawHeading(row, trial);
  const isOpen = (cell) => cell.open ?? (withEvidence && cell.evidence.length > 0);
  const buttons = trial.cells.map((cell, column) => {
    const box = appendElement(row, "td");
    box.dataset.topic = topics[column];
    const button = appendElement(box, "button", cell.answer, formatAnswer(cell.answer));
    if (cell.change) {
      appendElement(box, "div", "metadata", cell.change === "changed" ? `was ${formatAnswer(cell.earlier_answer)}` : cell.change);
    }
    button.onclick = () => {
      cell.open = !isOpen(cell);
      updateEvidence();
    };
    return button;
  });
  function updateEvidence() {
    container.replaceChildren();
    trial.cells.forEach((cell, column) => {
      buttons[column].ariaExpanded = String(isOpen(cell));
      if (isOpen(cell)) drawEvidence(container, cell, topics[column]);
    });
    evidenceRow.hidden = !container.firstChild;
  }
  updateEvidence();
}

function drawTable(isPrinting = false) {
  const shown = trials.filter(matchesFilters);
  body.replaceChildren();
  for (const trial of isPrinting ? shown : shown.slice(0, limit)) {
    drawTrial(trial, isPrinting || openAll.checked);
  }
  more.hidden = shown.length <= limit;
  const activeFilters = filters.flatMap((filter, column) =>
    filter.value ? `${topics[column]}: ${filter.selectedOptions[0].text}` : [],
  );
  if (search.value) activeFilters.push(`search: ${search.value}`);
  const numbers = `${shown.length.toLocaleString("en")} of ${trials.length.toLocaleString("en")}`;
  count.textContent = [`${numbers} trials`, ...activeFilters].join(" · ");
}

for (const control of [search, ...filters]) {
  control.oninput = () => {
    limit = PAGE_SIZE;
    drawTable();
  };
}
openAll.onchange = () => {
  for (const trial of trials) for (const cell of trial.cells) delete cell.open;
  drawTable();
};
more.onclick = () => {
  limit += PAGE_SIZE;
  drawTable();
};
addEventListener("beforeprint", () => drawTable(true));
addEventListener("afterprint", () => drawTable());
drawTable();
