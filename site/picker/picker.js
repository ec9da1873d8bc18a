
// The page: the list, the current object's options, and the result.

const manyTools = 40;
const element = (id) => document.getElementById(id);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n == 1 ? "" : "s"}`;
const toggle = (set, item, present) => (present ? set.add(item) : set.delete(item));

const byRow = new Map();
[...element("list").children].forEach((row, i) => {
  const o = Object.assign(objects[i], { row, box: row.firstElementChild });
  o.words = [o.label, o.comment, o.parameters, ...o.columns.map((c) => c.name)].join("\n").toLowerCase();
  byRow.set(row, o);
});
let shown = objects;
let current;

function filter() {
  const words = element("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const group = document.querySelector("#filters :checked").value;
  const inGroup = (o) => !group || (group == "Ticked" ? o.ticked : o.row.dataset.group == group);
  const found = objects.filter((o) => inGroup(o) && words.every((word) => o.words.includes(word)));
  // A name is a better match than a column or a comment, and the whole name is best.
  const rank = (o) => {
    const label = o.label.toLowerCase();
    return label == words.join(" ") ? 0 : words.every((word) => label.includes(word)) ? 1 : 2;
  };
  shown = [0, 1, 2].flatMap((wanted) => found.filter((o) => rank(o) == wanted));
  const rows = new DocumentFragment();
  for (const o of shown) rows.append(o.row);
  element("list").replaceChildren(rows);
  element("list").scrollTop = 0;
  element("shown").textContent = (shown.length < objects.length ? shown.length.toLocaleString("en") + " of " : "") + count(objects.length, "object");
  element("tick-shown").disabled = !shown.length;
  visit(shown[0]);
}

// visit makes an object the current one. Only its box is a stop for Tab.
function visit(o) {
  if (current) {
    current.row.removeAttribute("aria-current");
    current.box.tabIndex = -1;
  }
  current = o;
  if (current) {
    current.row.setAttribute("aria-current", "true");
    current.box.tabIndex = 0;
  }
  element("detail").scrollTop = 0;
  showDetail();
}

function tick(o, ticked) {
  o.box.checked = o.ticked = ticked && !o.problem;
}

function showText(id, text) {
  element(id).textContent = text ?? "";
  element(id).hidden = !text;
}

// showOptions fills a group with checkboxes. Changing one ticks the object.
function showOptions(id, options) {
  const group = element(id).querySelector("div");
  const focused = [...group.querySelectorAll("input")].indexOf(document.activeElement);
  element(id).hidden = !options.length;
  group.replaceChildren();
  for (const { name, badge, tone, note, checked, disabled, change } of options) {
    const label = element("option").content.firstElementChild.cloneNode(true);
    const [box, code, mark, small] = label.children;
    Object.assign(box, { value: name, checked, disabled: Boolean(disabled) });
    code.textContent = name;
    small.textContent = note ?? "";
    Object.assign(mark, { textContent: badge, hidden: !badge, className: `badge ${tone}` });
    box.onchange = () => {
      tick(current, true);
      change(box.checked);
      update();
    };
    group.append(label);
  }
  group.querySelectorAll("input")[focused]?.focus();
}

function operationOptions(o) {
  return ["read", "create", "update", "delete"].map((name) => {
    const refusal = o.refusals?.find((r) => r.operation == name);
    return { name, note: refusal?.reason, disabled: refusal, checked: o.operations.has(name), change: (on) => toggle(o.operations, name, on) };
  });
}

// A table that hundreds refer to would bury its own tools under lookups that cannot be had yet.
const waiting = (tool) => tool.child && !tables.get(tool.child).ticked;

function toolOptions(o) {
  return o.tools.filter((tool) => allowed(o, tool) && !waiting(tool)).map((tool) => {
    const reads = tool.operation == "read" || o.only_reads;
    const note = obstacle(o, tool);
    const option = { name: tool.rename ?? tool.name, badge: reads ? "reads" : "writes", tone: reads ? "read" : "write", note, disabled: note };
    if (o.block != "table") return { ...option, checked: o.ticked, change: (on) => tick(o, on) };
    return { ...option, checked: wanted(o, tool), change: (on) => toggle(o.off, tool, !on) };
  });
}

function columnOptions(o) {
  const oneLeft = o.columns.length - o.hidden.size == 1;
  return o.columns.map((c) => {
    const checked = !o.hidden.has(c.name);
    return {
      name: c.name, badge: checked ? c.key && "key" : "hidden", tone: checked ? "plain" : "safe", note: c.problem ?? c.type,
      checked, disabled: c.problem || (checked && oneLeft), change: (on) => toggle(o.hidden, c.name, !on),
    };
  });
}

function showDetail() {
  const o = current ?? { label: "Nothing matches", tools: [] };
  const isTable = o.block == "table" && !o.problem;
  showText("name", oneLine(o.label));
  for (const id of ["kind", "comment", "parameters", "problem"]) showText(id, o[id]);
  element("already").hidden = !o.selected;
  element("detail").classList.toggle("ticked", Boolean(o.ticked));
  element("unticked").hidden = o.ticked || !o.tools.length;
  const children = o.tools.filter((tool) => waiting(tool) && allowed(o, tool)).map((tool) => tool.child);
  const others = children.length > 3 ? ` and ${children.length - 3} more` : "";
  showText("children", children.length ? `Tick a table that refers to this one to get a lookup of its rows: ${children.slice(0, 3).join(", ")}${others}.` : "");
  showOptions("operations", isTable ? operationOptions(o) : []);
  showOptions("tools", toolOptions(o));
  showOptions("columns", isTable ? columnOptions(o) : []);
}

function update() {
  const { blocks, tools } = selection();
  element("hcl").textContent = blocks.join("\n");
  element("count").textContent = `${count(tools, "tool")} from ${count(blocks.length, "object")}`;
  element("many").hidden = tools <= manyTools;
  Object.assign(element("copy"), { disabled: !tools, textContent: "Copy" });
  element("clear").disabled = !objects.some((o) => o.ticked);
  showDetail();
}

function moveTo(index) {
  visit(shown[Math.max(0, Math.min(index, shown.length - 1))]);
  current?.box.focus({ preventScroll: true });
  current?.row.scrollIntoView({ block: "nearest" });
}

element("search").oninput = element("filters").onchange = filter;
element("search").onkeydown = (event) => {
  if (event.key != "ArrowDown" && event.key != "Enter") return;
  event.preventDefault();
  moveTo(0);
};
element("list").onclick = (event) => {
  const o = byRow.get(event.target.closest("li"));
  if (!o) return;
  if (o != current) moveTo(shown.indexOf(o));
  if (event.target != o.box) return;
  tick(o, o.box.checked);
  update();
};
element("list").onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
  if (!step) return;
  event.preventDefault();
  moveTo(shown.indexOf(current) + step);
};
document.onkeydown = (event) => {
  if (event.key != "/" || event.target == element("search") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  element("search").focus();
  element("search").select();
};
element("tick-shown").onclick = () => {
  for (const o of shown) tick(o, true);
  update();
};
element("clear").onclick = () => {
  for (const o of objects) tick(o, false);
  update();
};
element("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(element("hcl").textContent);
    element("copy").textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(element("hcl"));
    element("copy").textContent = "Press Ctrl+C";
  }
};
// A browser may restore the boxes when the page is loaded again.
window.onpageshow = () => {
  for (const o of objects) tick(o, o.box.checked);
  update();
};

filter();
update();
