const ANSWER_NAMES = {yes: "Yes", no: "No", skip: "Skip"};
const KEYS = {y: "yes", n: "no", s: "skip", u: "undo"};
const VIEWS = ["review", "answers", "results"];
// Each tab undoes its own answers, also after a reload.
const undoStack = JSON.parse(sessionStorage.getItem(location.search) ?? "[]");
const saveHistory = () => sessionStorage.setItem(location.search, JSON.stringify(undoStack.slice(-500)));
const formatPercent = fraction => `${+(100 * fraction).toFixed(1)}%`;
let card = null;
let isBusy = false;

async function fetchJson(path, body) {
  const options = body && {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(body)};
  let error = "The review has stopped. Your earlier answers are saved. Run `beacon review` again, and open the address that it prints.";
  try {
    const response = await fetch(path + location.search, options);
    if (response.ok) {
      getElement("error").hidden = true;
      return await response.json();
    }
    error = await response.text();
  } catch {}
  getElement("error").textContent = (body ? "That may not have been saved. " : "") + error;
  getElement("error").hidden = false;
  return null;
}

// Input during a pending request is dropped, since it would answer a statement not yet displayed.
async function runExclusive(action) {
  if (isBusy) return;
  getElement("card").ariaBusy = isBusy = true;
  try { await action(); } finally { getElement("card").ariaBusy = isBusy = false; }
}

async function sendAnswer({section, text}, answer) {
  const state = await fetchJson("/answer", {section, text, answer});
  if (state) {
    undoStack.push({entry: state.entry, answer, text: text.slice(0, 200)});
    saveHistory();
    getElement("last").textContent = `Saved “${ANSWER_NAMES[answer]}”: ${text}`;
    showState(state);
  }
  return state;
}

async function undoAnswer() {
  const last = undoStack.at(-1);
  if (!last) return getElement("last").textContent = "Nothing to undo in this tab. Change any answer under Answers.";
  const state = await fetchJson("/undo", {entry: last.entry});
  if (!state) return;
  undoStack.pop();
  saveHistory();
  getElement("last").textContent = `Undid “${ANSWER_NAMES[last.answer]}”: ${last.text}`;
  showState(state);
}

function showState(state) {
  card = state.card;
  showCard();
  showProgress(state.progress);
}

function showCard() {
  for (const answer in ANSWER_NAMES) getElement(answer).disabled = !card;
  for (const id of ["where", "trial", "context"]) getElement(id).replaceChildren();
  getElement("context").hidden = !card || card.context.length < 2;
  if (!card) return getElement("statement").textContent = "No statement is left to ask. Any that you skipped are under Answers, and the tables are under Results.";
  const {trial} = card;
  getElement("where").append(createSectionTag(card.section),
    createElement("span", {className: "muted"}, card.trials > 1 && ` The same in ${formatCount(card.trials, "trial")}, which all take your answer`));
  getElement("statement").replaceChildren(...highlightSpans([...card.text], card.spans));
  getElement("trial").append(createRegistryLink(trial), ` ${trial.title}`, createElement("div", {className: "muted"}, formatConditions(trial)));
  const context = getElement("context");
  card.context.forEach((line, index) => {
    if (line.section !== card.context[index - 1]?.section) context.append(createElement("h3", {}, SECTION_NAMES[line.section]));
    const answer = line.answer && createElement("span", {className: "tag"}, ANSWER_NAMES[line.answer]);
    context.append(createElement("p", {className: "text", ariaCurrent: line.is_current ? "true" : null}, `${line.text} `, answer));
  });
  context.scrollTop = context.querySelector("[aria-current]").offsetTop - context.clientHeight / 3;
}

function showProgress(progress) {
  const {curve, found, skipped, conflicts, negatives_needed: needed} = progress;
  getElement("count").textContent = `${formatNumber(found)} found in ${formatCount(curve.length, "review")}`;
  const unread = progress.statements - curve.length - skipped;
  getElement("coverage").textContent = (found && progress.trials > 1 ? `They occur in ${formatNumber(progress.trials_found)} of ${formatNumber(progress.trials)} trials. ` : "")
    + `Unread statements: ${formatNumber(unread)}.` + (skipped ? ` Skipped: ${formatNumber(skipped)}.` : "");
  document.querySelector("nav a[href='#/answers']").textContent = conflicts ? `Answers (${formatCount(conflicts, "conflict")})` : "Answers";

  const width = Math.max(curve.length, 20), height = Math.max(found, 10);
  let positiveCount = 0;
  const points = [...curve].map((answer, index) => `L${40 + 275 * (index + 1) / width} ${150 - 140 * (positiveCount += answer === "y") / height}`);
  getElement("finds").setAttribute("d", `M40 150${points.join("")}`);
  getElement("y-max").textContent = formatNumber(height);
  getElement("x-max").textContent = formatNumber(width);
  getElement("curve").ariaLabel = `Finds against reviews: ${getElement("count").textContent}`;

  const target = formatPercent(progress.recall), negativeStreak = curve.length - 1 - curve.lastIndexOf("y");
  const reached = `At 95% confidence, you have found at least ${formatPercent(progress.recall_reached)} of all such statements.`;
  getElement("stop").className = progress.can_stop ? "conclusion" : "";
  getElement("stop").replaceChildren(createElement("b", {}, progress.can_stop ? "You can stop. " : `The target of ${target} is not yet proven. `),
    progress.recall_reached || progress.can_stop ? reached : "");
  getElement("outlook").textContent = progress.can_stop ? ""
    : needed === null ? "Skipped statements count as missed. Answer them under Answers to reach the target."
    : !found ? (negativeStreak >= 20 ? "Nothing yet. Other words for --about may lead to a first find." : "")
    : negativeStreak < 10 ? "Finds are still coming, so go on."
    : `The last ${formatNumber(negativeStreak)} reviews found nothing. The proof takes ${formatNumber(needed)} more “No” in a row. You may leave sooner: the model predicts the rest.`;
}

const list = createPagedList(getElement("list"), getElement("more"), 200, item => {
  const note = createElement("div", {className: "muted"}, [item.trial_id, item.imported_from && `from ${item.imported_from}`].filter(Boolean).join(" · "),
    item.disputed_by && createElement("b", {}, ` Conflict: ${item.disputed_by} says the opposite. Choose one to settle it.`));
  const buttons = ["yes", "no"].map(answer => createElement("button", {
    ariaPressed: item.answer === answer,
    onclick: () => runExclusive(async () => {
      if (!await sendAnswer(item, answer)) return;
      for (const button of buttons) button.ariaPressed = button.textContent === ANSWER_NAMES[answer];
      note.textContent = item.trial_id;
    }),
  }, ANSWER_NAMES[answer]));
  return createElement("li", {}, createElement("div", {className: "text"}, createSectionTag(item.section), ` ${item.text}`, note),
    createElement("div", {className: "choice"}, ...buttons));
});

async function openView() {
  const [, requested, kind = ""] = location.hash.split("/");
  const view = VIEWS.includes(requested) ? requested : "review";
  for (const name of VIEWS) getElement(name).hidden = name !== view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${view}` ? "page" : null;
  if (view === "answers") {
    getElement("kind").value = kind;
    const matching = (await fetchJson("/answers") ?? []).filter(item => ["", item.answer, item.disputed_by && "conflict"].includes(kind));
    list.onchange = () => getElement("listed").textContent = `${formatCount(matching.length, "statement")}, newest first. ${formatNumber(list.shown)} shown.`;
    list.show(matching);
  }
  await runExclusive(async () => {
    const state = await fetchJson("/state");
    if (state) showState(state);
  });
}

for (const answer in ANSWER_NAMES) getElement(answer).onclick = () => card && runExclusive(() => sendAnswer(card, answer));
getElement("undo").onclick = () => runExclusive(undoAnswer);
getElement("kind").onchange = event => location.replace(`#/answers/${event.target.value}`);
for (const link of document.querySelectorAll("[data-file]")) link.href = `/tables/${link.dataset.file}${location.search}`;
addEventListener("keydown", event => {
  const action = KEYS[event.key.toLowerCase()];
  if (!action || event.repeat || event.ctrlKey || event.metaKey || event.altKey || getElement("review").hidden) return;
  event.preventDefault();
  getElement(action).click();
});
addEventListener("hashchange", openView);
addEventListener("pageshow", openView);
