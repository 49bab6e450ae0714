"""Waiting for what a page does out of sight: reading, connecting its stream, and handing back the focus."""

# The app reads everything again once its stream is ready, so a page that looks complete may have more to do.
WATCH = """{
  const { fetch, EventSource } = window, connecting = new Set();
  let asked = 0, answered = 0;
  window.fetch = (...request) => (asked++, fetch(...request).finally(() => answered++));
  window.EventSource = class extends EventSource {
    constructor(...options) {
      super(...options);
      connecting.add(this);
      this.addEventListener("message", () => connecting.delete(this));
    }
  };
  const isBusy = () => asked > answered || [...connecting].some((one) => one.readyState !== one.CLOSED);
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  window.settled = async () => {
    for (let calm = 0; calm < 3; ) {
      const before = asked;
      await painted();
      calm = isBusy() || asked > before ? 0 : calm + 1;
    }
    return true;
  };
}"""


def settled(page):
    """Call it before taking away something that the page reads, or before measuring the page."""
    page.wait_for_function("() => settled()")
