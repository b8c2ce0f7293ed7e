"use strict";

const PAGE_ROWS = 20;
const PLOT_OPTIONS = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
  toImageButtonOptions: { scale: 2 },
};

const dataOf = (element) => JSON.parse(element.querySelector("script").textContent);

function draw(figure) {
  if (figure.dataset.drawn) return;
  figure.dataset.drawn = "true";
  const { data, layout } = dataOf(figure);
  Plotly.newPlot(figure.querySelector(".plot"), data, layout, PLOT_OPTIONS);
}

// Figures are drawn as they come near the screen, so that a long report opens at once.
function showFigures() {
  const figures = [...document.querySelectorAll("figure")];
  const watcher = new IntersectionObserver(
    (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => draw(entry.target)),
    { rootMargin: "400px" },
  );
  figures.forEach((figure) => watcher.observe(figure));
  addEventListener("beforeprint", () => figures.filter((f) => !f.closest("details:not([open])")).forEach(draw));
}

// `size=512` wants that very cell; any other word may be part of any cell.
function rowTest(word, columns) {
  const named = columns.find((column) => word.startsWith(`${column.header.toLowerCase()}=`));
  const matches = named
    ? (text) => text === word.slice(named.header.length + 1)
    : (text) => text.includes(word);
  const hits = (named ? [named] : columns).map((column) => ({
    codes: column.codes,
    found: column.texts.map((text) => matches(text.toLowerCase())),
  }));
  return (row) => hits.some(({ codes, found }) => found[codes[row]]);
}

function cell(tag, column, content) {
  const element = document.createElement(tag);
  element.append(content);
  element.classList.toggle("number", column.isNumber);
  return element;
}

function showPoints(section) {
  const columns = dataOf(section);
  const [input, output, head, body] = ["input", "output", "thead", "tbody"].map((s) => section.querySelector(s));
  const order = columns[0].codes.map((_, row) => row);
  let rows = order;
  let first = 0;

  function turnTo(start) {
    first = start >= 0 && start < Math.max(rows.length, 1) ? start : first;
    const page = rows.slice(first, first + PAGE_ROWS);
    body.replaceChildren();
    for (const row of page) {
      body.insertRow().append(...columns.map((column) => cell("td", column, column.texts[column.codes[row]])));
    }
    const [from, to, count] = [first + 1, first + page.length, rows.length].map((n) => n.toLocaleString("en"));
    output.textContent = rows.length ? `${from} to ${to} of ${count}` : "No point matches";
  }

  function filter() {
    const tests = input.value.toLowerCase().split(/\s+/).filter(Boolean).map((word) => rowTest(word, columns));
    rows = order.filter((row) => tests.every((test) => test(row)));
    turnTo(0);
  }

  function sortBy(column, header) {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    head.querySelectorAll("th").forEach((other) => other.removeAttribute("aria-sort"));
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const ranks = column.texts.map((text, code) => (text ? sign * code : column.texts.length));
    order.sort((a, b) => ranks[column.codes[a]] - ranks[column.codes[b]]);
    filter();
  }

  const headers = head.insertRow();
  for (const column of columns) {
    const button = Object.assign(document.createElement("button"), { textContent: column.header });
    const header = headers.appendChild(cell("th", column, button));
    button.onclick = () => sortBy(column, header);
  }
  input.oninput = filter;
  for (const button of section.querySelectorAll("[data-step]")) {
    button.onclick = () => turnTo(first + PAGE_ROWS * button.dataset.step);
  }
  filter();
}

showFigures();
showPoints(document.getElementById("points"));
