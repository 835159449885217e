// New content scrolls into view, unless the reader has scrolled up or opened something to read.

const NEAR_THE_END = 80;
const GESTURE_MS = 300;

export class Following {
  on = true;

  constructor(scroller, toEnd) {
    Object.assign(this, { scroller, toEnd });
    let top = 0;
    let gesture = -Infinity;
    for (const kind of ["wheel", "touchmove", "keydown"]) {
      scroller.addEventListener(kind, ({ timeStamp }) => (gesture = timeStamp), { passive: true });
    }
    scroller.addEventListener("scroll", ({ timeStamp }) => {
      // Rows that shrink also move it up a little. Only the reader's own small move counts.
      const near = timeStamp - gesture < GESTURE_MS ? 2 : NEAR_THE_END;
      if (scroller.scrollTop < top) this.on &&= this.below < near;
      else this.on ||= this.below < NEAR_THE_END;
      top = scroller.scrollTop;
      this.offerTheEnd();
    });
    scroller.addEventListener("click", ({ target }) => target.closest("details:not([open]) > summary") && this.stay());
    toEnd.addEventListener("click", () => (this.resume(), scroller.focus({ preventScroll: true })));
    const observer = new ResizeObserver(() => (this.on ? this.resume() : this.offerTheEnd()));
    for (const element of [scroller, ...scroller.children]) observer.observe(element);
  }

  get below() {
    return this.scroller.scrollHeight - this.scroller.scrollTop - this.scroller.clientHeight;
  }

  resume() {
    this.on = this.toEnd.hidden = true;
    this.scroller.scrollTop = this.scroller.scrollHeight;
  }

  // A row that opens keeps its place. If the end is still in view afterwards, nothing need change.
  stay() {
    this.on = false;
    requestAnimationFrame(() => (this.on ||= this.below < 2));
  }

  offerTheEnd() {
    this.toEnd.hidden = this.on || this.below < NEAR_THE_END;
  }
}
