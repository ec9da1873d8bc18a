// Search, the choice of light or dark, and copying. Every page reads without them.
"use strict";

const html = document.documentElement;
html.classList.add("scripted");

// Some browsers give file:// pages no storage. The choice then lasts for one page.
function remember(use) {
  try {
    use(localStorage);
  } catch {}
}
remember((store) => {
  if (store.mcpdbTheme) html.dataset.theme = store.mcpdbTheme;
});

function switchTheme() {
  const dark = html.dataset.theme ? html.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  html.dataset.theme = dark ? "light" : "dark";
  remember((store) => (store.mcpdbTheme = html.dataset.theme));
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// The index is a script, since a file:// page cannot fetch. It is loaded on first use.
let index;
function loadIndex() {
  return (index ??= new Promise((loaded) => {
    window.searchIndex = (entries) =>
      loaded(entries.map((e) => ({ ...e, lower: e.name.toLowerCase(), all: `${e.name} ${e.kind} ${e.within} ${e.text}`.toLowerCase() })));
    document.head.append(Object.assign(document.createElement("script"), { src: "search.js" }));
  }));
}

// An entry must hold every word. Those that hold them in their names come first.
function find(entries, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const rank = (e, word) => (e.lower === word ? 0 : e.lower.startsWith(word) ? 2 : e.lower.includes(word) ? 3 : 5);
  return entries
    .filter((e) => words.every((word) => e.all.includes(word)))
    .map((e) => ({ e, rank: words.reduce((sum, word) => sum + rank(e, word), 0) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ e }) => e);
}

function setUpSearch(input, popup) {
  const most = 30;
  const [list, status] = popup.children;
  let active = 0;

  function show(open) {
    popup.hidden = !open;
    input.ariaExpanded = open;
  }

  function activate(i) {
    const options = list.children;
    input.removeAttribute("aria-activedescendant");
    if (options.length === 0) return;
    options[active]?.removeAttribute("aria-selected");
    active = (i + options.length) % options.length;
    options[active].ariaSelected = true;
    options[active].scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", options[active].id);
  }

  function option(e, i) {
    const link = element("a", "", element("code", "", e.name), element("span", `badge ${e.tone}`, e.kind), element("small", "", e.within));
    if (e.text) link.append(element("p", "", e.text));
    return Object.assign(link, { href: e.link, id: `found-${i}`, role: "option", tabIndex: -1 });
  }

  async function search() {
    const entries = await loadIndex();
    const query = input.value.trim();
    const found = query ? find(entries, query) : [];
    list.replaceChildren(...found.slice(0, most).map(option));
    status.textContent =
      found.length > most
        ? `The first ${most} of ${found.length.toLocaleString("en")}. Add a word to narrow them.`
        : `${found.length || "No"} ${found.length === 1 ? "match" : "matches"}`;
    show(query !== "" && document.activeElement === input);
    activate(0);
  }

  input.addEventListener("focus", search);
  input.addEventListener("input", search);
  input.addEventListener("blur", () => show(false));
  popup.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would swallow the click
  list.addEventListener("click", () => input.blur());
  input.addEventListener("keydown", (event) => {
    const action = {
      ArrowDown: () => activate(active + 1),
      ArrowUp: () => activate(active - 1),
      Enter: () => loadIndex().then(() => list.children[active]?.click()),
      Escape: () => input.blur(),
    }[event.key];
    if (action && !event.isComposing) {
      event.preventDefault();
      action();
    }
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== input && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      input.focus();
      input.select();
    }
  });
}

function addCopyButton(block) {
  const button = element("button", "copy", "Copy");
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(block.querySelector("pre").textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  block.append(button);
}

addEventListener("DOMContentLoaded", () => {
  setUpSearch(document.getElementById("search"), document.getElementById("found"));
  document.getElementById("theme").addEventListener("click", switchTheme);
  if (navigator.clipboard) document.querySelectorAll(".command").forEach(addCopyButton);
});
