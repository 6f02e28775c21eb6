
// Word ignores style sheets in pasted HTML, so a copy carries its formatting on each element.
const FONT = "font-family:'Times New Roman',serif;";
const RULE = "1px solid black";

function formatted(block) {
  const copy = block.cloneNode(true);
  const originals = [block, ...block.querySelectorAll("*")];
  [copy, ...copy.querySelectorAll("*")].forEach((element, index) => {
    const original = originals[index];
    const seen = getComputedStyle(original);
    element.removeAttribute("class");
    element.removeAttribute("style");
    if (original.matches("button")) element.remove();
    if (original.matches("p, ul")) {
      element.style.cssText = `${FONT}font-size:12pt;margin:0 0 6pt;text-align:${seen.textAlign}`;
    }
    if (original.matches("table")) {
      element.style.cssText = "border-collapse:collapse;width:100%";
      element.setAttribute("width", "100%");
    }
    if (original.matches("td, th")) formatCell(element, original, seen);
  });
  return copy.outerHTML;
}

function formatCell(cell, original, seen) {
  const row = original.parentElement;
  const number = original.querySelector(".number");
  const points = (pixels) => `${((pixels * 11) / parseFloat(seen.fontSize)).toFixed(1)}pt`;
  const line = document.createElement("p");
  line.style.cssText = `${FONT}font-size:11pt;font-weight:normal;margin:0`;
  line.style.textAlign = number ? "right" : seen.textAlign;
  if (number) line.style.marginRight = points(parseFloat(getComputedStyle(number).marginRight));
  line.style.marginLeft = points(parseFloat(seen.paddingLeft) - parseFloat(seen.paddingRight));
  line.append(...(original.matches(".spanner") ? cell.firstChild : cell).childNodes);
  cell.replaceChildren(line);
  cell.style.cssText = `padding:2pt 4pt;vertical-align:${seen.verticalAlign}`;
  if (row.rowIndex === 0) cell.style.borderTop = RULE;
  if (original.matches("th") || !row.nextElementSibling) cell.style.borderBottom = RULE;
}

function copyBlock(block, button) {
  const fill = (event) => {
    event.clipboardData.setData("text/html", `<meta charset="utf-8">${formatted(block)}`);
    event.clipboardData.setData("text/plain", block.innerText.trim());
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  // Safari copies only if something is selected.
  getSelection().selectAllChildren(block);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (isCopied) getSelection().removeAllRanges();
  button.setAttribute("aria-label", isCopied ? "Copied" : "Press Ctrl+C");
  setTimeout(() => button.setAttribute("aria-label", "Copy"), 1500);
}

for (const block of document.querySelectorAll(".body, .equation, .verdict, .reference, .exhibit")) {
  const button = document.createElement("button");
  button.className = "copy";
  button.setAttribute("aria-label", "Copy");
  button.addEventListener("click", () => copyBlock(block, button));
  block.classList.add("copyable");
  block.append(button);
}
