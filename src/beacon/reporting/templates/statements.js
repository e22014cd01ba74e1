// Shared by the review page and the offline queue. Users' text enters a page only as text nodes.
const SECTION_NAMES = {inclusion: "Inclusion", exclusion: "Exclusion", unknown: "No heading"};
const getElement = id => document.getElementById(id);
const formatNumber = value => value.toLocaleString("en");
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

function createElement(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// `spans` are sorted [start, end] offsets, counted in `units`: the text itself, or its code points.
function highlightSpans(units, spans) {
  const getSlice = (start, end) => [...units.slice(start, end)].join("");
  const parts = [];
  let offset = 0;
  for (const [start, end] of spans) {
    if (end <= offset) continue;
    parts.push(getSlice(offset, Math.max(start, offset)), createElement("mark", {}, getSlice(Math.max(start, offset), end)));
    offset = end;
  }
  return [...parts, getSlice(offset)];
}

const createSectionTag = section => createElement("span", {className: `tag ${section}`}, SECTION_NAMES[section]);

function createRegistryLink({trial_id, url}) {
  const href = /^https:\/\//.test(url) ? url
    : /^NCT\d{8}$/.test(trial_id) && `https://clinicaltrials.gov/study/${trial_id}`;
  if (!href) return createElement("span", {className: "id"}, trial_id);
  return createElement("a", {className: "id", href: href, target: "_blank", rel: "noreferrer"}, trial_id || "Registry");
}

function formatConditions({condition}, maxCount = 3) {
  const all = condition.split("|").filter(Boolean);
  return all.slice(0, maxCount).join("; ") + (all.length > maxCount ? `; and ${all.length - maxCount} more` : "");
}

// A list that grows by a button, which moves the focus to the first new item.
function createPagedList(container, button, size, createItem) {
  let items = [];
  const list = {
    get shown() { return container.children.length; },
    grow(count) {
      const added = document.createDocumentFragment();
      for (const item of items.slice(list.shown, list.shown + count)) added.append(createItem(item));
      container.append(added);
      button.hidden = list.shown === items.length;
      list.onchange?.();
    },
    show(matching, count = size) {
      items = matching;
      container.replaceChildren();
      list.grow(Math.max(count, size));
    },
  };
  button.onclick = () => {
    const first = list.shown;
    list.grow(size);
    container.children[first].tabIndex = -1;
    container.children[first].focus();
  };
  return list;
}
