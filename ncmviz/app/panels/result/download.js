// Hands the browser a file that Python has made.

import { download } from "../../saving/download.js";

// One download for a message, however many views the widget has.
function initialize({ model }) {
  model.on("msg:custom", ({ name }, buffers) => download(name, new Blob(buffers)));
}

export default { initialize };
