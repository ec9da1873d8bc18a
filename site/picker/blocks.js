"use strict";

// From choices to HCL. The text is what package listing writes, and a test holds them equal.

const objects = JSON.parse(document.getElementById("listing").textContent).objects ?? [];
const tables = new Map(objects.filter((o) => o.block == "table").map((o) => [o.label, o]));
for (const o of objects) {
  o.tools ??= [];
  o.columns ??= [];
  o.ticked = false;
  o.operations = new Set(["read"]);
  o.hidden = new Set(o.columns.filter((c) => c.problem).map((c) => c.name));
  o.off = new Set();
}

// obstacle says why the choices so far rule a tool out, if they do.
function obstacle(o, tool) {
  const hidden = tool.needs?.find((name) => o.hidden.has(name));
  if (hidden) return `needs the column ${hidden}`;
  if (tool.needs_any?.every((name) => o.hidden.has(name))) return "needs a column to change";
  if (!tool.child) return "";
  const child = tables.get(tool.child);
  if (!child.ticked || !ownTools(child).some((t) => t.operation == "read")) return `needs ${child.label} ticked for reading`;
  const theirs = tool.child_needs.find((name) => child.hidden.has(name));
  return theirs ? `needs the column ${theirs} of ${child.label}` : "";
}

const allowed = (o, tool) => !tool.operation || o.operations.has(tool.operation);
const wanted = (o, tool) => allowed(o, tool) && !o.off.has(tool) && !obstacle(o, tool);
const ownTools = (o) => o.tools.filter((tool) => !tool.child && wanted(o, tool));
const chosenTools = (o) => (o.ticked ? o.tools.filter((tool) => wanted(o, tool)) : []);

const oneLine = (text) => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");
const escapes = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "${": "$${", "%{": "%%{" };
const escaped = (match) => escapes[match] ?? match.slice(0, -1) + "\\u" + match.charCodeAt(match.length - 1).toString(16).padStart(4, "0");
const quote = (text) => `"${text.replace(/[$%]+\{|["\\\p{Cc}\p{Bidi_Control}]/gu, escaped)}"`;
const list = (items) => `[${items.map(quote).join(", ")}]`;

// aligned writes the settings that have a value.
function aligned(settings) {
  const given = Object.entries(settings).filter(([, value]) => value);
  const width = Math.max(...given.map(([name]) => name.length));
  return given.map(([name, value]) => `${name.padEnd(width)} = ${value}`);
}

function tableLines(o, tools) {
  const operations = [...new Set(tools.map((t) => t.operation))];
  const hidden = o.columns.filter((c) => o.hidden.has(c.name));
  return [
    ...hidden.filter((c) => c.problem).map((c) => "# " + oneLine(`${c.name}: ${c.problem}`)),
    ...aligned({
      operations: operations.join() != "read" && list(operations),
      hide: hidden.length && list(hidden.map((c) => c.name)),
    }),
    "tools = [",
    ...tools.map((t) => `  ${quote(t.name)},`),
    "]",
    ...tools.filter((t) => t.rename).map((t) => `tool ${quote(t.name)} { name = ${quote(t.rename)} }`),
  ];
}

function callLines(o, [tool]) {
  return aligned({
    signature: o.signature && quote(o.signature),
    overload: o.overload,
    name: tool.rename && quote(tool.rename),
    writes: o.block == "routine" && String(!o.only_reads),
  });
}

function block(o, tools) {
  const scopes = o.scopes ? ["Whose data is this? Keep one of these lines:", ...o.scopes] : [];
  const lines = [...scopes.map((line) => "# " + line), ...(o.block == "table" ? tableLines : callLines)(o, tools)];
  const head = `  ${o.block} ${quote(o.label)}`;
  return lines.length ? `${head} {\n    ${lines.join("\n    ")}\n  }\n` : `${head} {}\n`;
}

// selection returns the block of each ticked object that has a tool, and the number of tools.
function selection() {
  const chosen = objects.map((o) => [o, chosenTools(o)]).filter(([, tools]) => tools.length);
  return {
    blocks: chosen.map(([o, tools]) => block(o, tools)),
    tools: chosen.reduce((sum, [, tools]) => sum + tools.length, 0),
  };
}
