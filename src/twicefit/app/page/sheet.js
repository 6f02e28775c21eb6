// A document on screen. Its markup is the HTML writer's, which has escaped all of users' text.

import { el } from "./dom.js";

const PIXELS_PER_INCH = 96;

export class Sheet {
  node = el("div.twicefit");
  /** The main headings, to jump to. */
  headings = [];
  #figures = new Map();

  constructor(id, onRemedy) {
    Object.assign(this, { id, onRemedy });
  }

  get isBlank() {
    return !this.node.childElementCount;
  }

  clear() {
    this.node.replaceChildren();
    this.headings = [];
  }

  /** Put the document into its place, which redrawing the page leaves alone. */
  attach() {
    const place = document.getElementById(this.id);
    if (place && this.node.parentNode !== place) place.append(this.node);
  }

  take(event) {
    if (event.event === "document") this.#setText(event);
    if (event.event === "figure") this.#setFigure(event);
  }

  #setText({ html, figures, remedies }) {
    // A figure's place keeps its height, so that the text does not jump as it is redrawn.
    const heights = new Map([...this.#figures].map(([key, place]) => [key, place.offsetHeight]));
    const main = new DOMParser().parseFromString(html, "text/html").querySelector("main");
    this.#figures = new Map();
    main.querySelectorAll("img").forEach((image, at) => {
      const place = el("div.figure.undrawn", { role: "img", "aria-label": image.alt });
      place.style.height = `${heights.get(figures[at]) || image.height}px`;
      image.replaceWith(place);
      this.#figures.set(figures[at], place);
    });
    this.node.className = main.className;
    this.node.replaceChildren(...main.childNodes);
    this.node.querySelector("h1")?.setAttribute("aria-level", 2);
    this.headings = [...this.node.querySelectorAll("h2")];
    for (const table of this.node.querySelectorAll(".scroll")) table.tabIndex = 0;
    this.#addRemedies([...remedies]);
    this.#addCopying();
  }

  #setFigure({ key, pictures }) {
    const pixels = (inches) => Math.round(inches * PIXELS_PER_INCH);
    const images = pictures.map(({ src, alt, width, height }) =>
      el("img", { src, alt, width: pixels(width), height: pixels(height) }),
    );
    const place = el("div.figure", {}, images);
    this.#figures.get(key).replaceWith(place);
    this.#figures.set(key, place);
  }

  #addRemedies(unplaced) {
    for (const code of this.node.querySelectorAll(":is(p, li) code")) {
      const at = unplaced.findIndex((remedy) => remedy.code === code.textContent);
      if (at < 0) continue;
      const [remedy] = unplaced.splice(at, 1);
      const button = el("button.remedy", { onclick: () => this.onRemedy(remedy) }, remedy.text);
      button.dataset.code = remedy.code;
      code.replaceWith(button);
    }
  }

  /** `copyBlock` is the HTML report's own, from copy.js. */
  #addCopying() {
    for (const block of this.node.querySelectorAll(".body, .equation, .reference, .exhibit")) {
      if (block.querySelector(".remedy")) continue;
      const button = el("button.copy", { "aria-label": "Copy" });
      button.onclick = () => copyBlock(block, button);
      block.classList.add("copyable");
      block.append(button);
    }
  }
}
