"use strict";

const form = document.querySelector("form");
const [sequences, file, progress, error, downloads, output] = ["sequences", "file", "status", "error", "downloads", "output"]
  .map((id) => document.getElementById(id));
let busy = false;

// Whichever of the box and the file was filled last is the one that is sent.
sequences.addEventListener("input", () => { file.value = ""; });

for (const button of form.querySelectorAll("[data-example]")) {
  button.addEventListener("click", async () => {
    sequences.value = await (await fetch(`api/example/${button.dataset.example}`)).text();
    file.value = "";
    form.elements.job.value = button.dataset.example;
    form.elements.kingdom.value = "plant";
  });
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (busy) return;
  busy = true;
  error.textContent = "";
  progress.textContent = "Working…";
  downloads.replaceChildren();
  output.replaceChildren();
  try {
    const options = new URLSearchParams([...new FormData(form), ["page", "true"]]);
    const response = await fetch(`api/upload?${options}`, { method: "POST", body: file.files[0] ?? sequences.value });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.detail);
    output.innerHTML = answer.html;
    activateResults(output);
    for (const [name, text] of Object.entries(answer.files)) addButton(downloads, `↓ ${name}`, () => download(name, text, "text/plain"));
  } catch (failure) {
    error.textContent = failure instanceof TypeError ? "The server did not answer; check that it is still running." : failure.message;
  } finally {
    busy = false;
    progress.textContent = "";
  }
});
