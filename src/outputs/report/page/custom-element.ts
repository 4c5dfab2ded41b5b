/** Brings to life each element of this name, with the data that it holds, whenever one enters the page. */
export function defineElement<Data>(name: string, start: (element: HTMLElement, data: Data) => void): void {
  customElements.define(
    name,
    class extends HTMLElement {
      connectedCallback(): void {
        start(this, JSON.parse(partOf(this, ':scope > script').textContent));
      }
    },
  );
}

export function partOf<Part extends HTMLElement>(element: HTMLElement, selector: string): Part {
  return element.querySelector(selector) as Part;
}

/** Keeps `holder` filled with a drawing of its own width. Returns a function that draws it again. */
export function keepDrawn(holder: HTMLElement, draw: (width: number) => Element): () => void {
  let width = holder.clientWidth;
  const redraw = (): void => holder.replaceChildren(draw(width));
  const follow = (): void => {
    if (holder.clientWidth === width || holder.clientWidth === 0) return;
    width = holder.clientWidth;
    redraw();
  };
  // Drawing changes the height, which an observer may not do while it is being told of sizes.
  new ResizeObserver(() => requestAnimationFrame(follow)).observe(holder);
  redraw();
  return redraw;
}
