"use strict";

function addButton(parent, text, action) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: text });
  button.addEventListener("click", () => action(button));
  parent.append(button);
}

function download(name, text, type) {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(new Blob([text], { type })) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function activateResults(root) {
  const body = root.querySelector(".listing tbody");
  if (!body) return;
  const rows = [...body.rows];
  const panel = root.querySelector(".candidate");
  const candidates = root.querySelectorAll("template");

  function show(button) {
    const template = candidates[button.dataset.candidate];
    body.querySelector("[aria-current]")?.removeAttribute("aria-current");
    button.setAttribute("aria-current", "true");
    panel.replaceChildren(template.content.cloneNode(true));
    for (const figure of panel.querySelectorAll("figure")) {
      const name = `${template.dataset.name.replace(/[^\w.-]/g, "_")}-${figure.dataset.kind}.svg`;
      const svg = () => new XMLSerializer().serializeToString(figure.querySelector("svg"));
      addButton(figure, "Download SVG", () => download(name, svg(), "image/svg+xml"));
    }
    const structure = panel.querySelector(".structure");
    addButton(structure, "Full size", (toggle) => {
      toggle.textContent = structure.classList.toggle("enlarged") ? "Fit" : "Full size";
    });
  }

  body.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (!button) return;
    show(button);
    panel.focus();
  });
  panel.addEventListener("keydown", (event) => {
    if (event.key === "Escape") body.querySelector("[aria-current]").focus();
  });

  const headings = [...root.querySelectorAll(".listing thead th")];
  const collator = new Intl.Collator("en", { numeric: true });
  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const numeric = rows.some((row) => row.cells[column]?.dataset.value);
    const key = (row) => (numeric ? Number(row.cells[column]?.dataset.value ?? -1) : row.cells[column]?.textContent ?? "");
    rows.sort((a, b) => sign * (numeric ? key(a) - key(b) : collator.compare(key(a), key(b))));
    body.append(...rows);
  }));

  root.querySelector("input[type=search]").addEventListener("input", (event) => {
    const wanted = event.target.value.trim().toLowerCase();
    const asRna = /^[acgtu]+$/.test(wanted) ? wanted.replaceAll("t", "u") : wanted;
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join("\t").toLowerCase();
      row.hidden = !text.includes(wanted) && !text.includes(asRna);
    }
    root.querySelector(".matches").textContent = wanted && `${rows.filter((row) => !row.hidden).length} of ${rows.length} listed match`;
  });

  const first = body.querySelector("button");
  if (first) show(first);
}
