// Notices a kernel that has stopped answering. It asks only while somebody is using the page,
// since each question counts as activity, and would keep an abandoned session from being culled.

const ASK_EVERY_MS = 3000;
const PATIENCE_BEATS = 3;
const ATTENTION_MS = 5 * 60 * 1000;

export function watchHeartbeat(model, app, signal, onChange) {
  let usedAt = Date.now();
  // Beats are counted, not seconds, so that a sleeping laptop or a frozen page raises no alarm.
  let unanswered = 0;

  for (const type of ["pointerdown", "pointermove", "keydown"]) {
    app.addEventListener(type, () => { usedAt = Date.now(); }, { signal, passive: true });
  }
  const timer = setInterval(() => {
    if (unanswered === PATIENCE_BEATS) onChange(false);
    if (unanswered) {
      unanswered += 1;
    } else if (Date.now() - usedAt < ATTENTION_MS) {
      unanswered = 1;
      try {
        model.send({ kind: "ping" });
      } catch {
        // The page has closed its connection, and the silence will be reported like any other.
      }
    }
  }, ASK_EVERY_MS);
  signal.addEventListener("abort", () => clearInterval(timer));

  return function heard() {
    if (unanswered > PATIENCE_BEATS) onChange(true);
    unanswered = 0;
  };
}
