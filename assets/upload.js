// Sends dropped or chosen files to the server, then hands their token to the drop zone's action.
// qtlviz/ui/opening/receiving.py is the other end.
(() => {
  const qtlviz = (window.qtlviz ??= {});

  function upload(zone, files) {
    if (!files.length) return;
    const { upload: action, bytes, files: most, refusal } = zone.dataset;
    const size = files.reduce((sum, file) => sum + file.size, 0);
    if (size > Number(bytes) || files.length > Number(most)) return qtlviz.say(refusal);

    const form = new FormData();
    files.forEach((file) => form.append("file", file));
    // Unlike fetch, this reports how much has been sent.
    const request = new XMLHttpRequest();
    request.open("POST", "/_qtlviz/upload");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => zone.style.setProperty("--sent", loaded / total);
    request.onloadend = () => {
      zone.removeAttribute("aria-busy");
      zone.style.removeProperty("--sent");
      const { token, message } = request.response ?? {};
      if (token) qtlviz.send(action, [token]);
      else qtlviz.say(message ?? "The files could not be sent. Check that qtlviz is running.");
    };
    zone.setAttribute("aria-busy", true);
    request.send(form);
  }

  document.addEventListener("click", ({ target }) => {
    const zone = target.closest?.("[data-upload]");
    if (!zone) return;
    const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    picker.onchange = () => upload(zone, [...picker.files]);
    picker.click();
  });

  // A dropped folder stands for the files directly in it.
  async function filesOf({ entry, file }) {
    if (!entry?.isDirectory) return [file];
    const [reader, found] = [entry.createReader(), []];
    const next = () => new Promise((resolve) => reader.readEntries(resolve, () => resolve([])));
    for (let batch = await next(); batch.length; batch = await next()) found.push(...batch);
    const wanted = found.filter((each) => each.isFile && !each.name.startsWith("."));
    return Promise.all(wanted.map((each) => new Promise((resolve) => each.file(resolve))));
  }

  // Files dropped outside any zone go to the open dialog's, or else open that dialog.
  const zoneFor = (target) =>
    target.closest?.("[data-upload]") ?? document.querySelector("dialog [data-upload]");
  const carriesFiles = (event) => event.dataTransfer?.types.includes("Files");
  const unmark = () => document.querySelector("[data-over]")?.removeAttribute("data-over");

  document.addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    zoneFor(event.target)?.setAttribute("data-over", "");
  });
  document.addEventListener("dragleave", unmark);
  document.addEventListener("drop", async (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault(); // The browser would otherwise leave the page to show the file.
    unmark();
    const dropped = [...event.dataTransfer.items]
      .filter((item) => item.kind === "file")
      .map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
    const zone = zoneFor(event.target) ?? (await openedZone());
    if (zone) upload(zone, (await Promise.all(dropped.map(filesOf))).flat());
  });

  async function openedZone() {
    qtlviz.send('["actions.assign", "dialog", "open"]');
    for (let tries = 0; tries < 200 && !zoneFor(document); tries++) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return zoneFor(document);
  }

  // The Data page's links to its evidence, which lies below the findings.
  document.addEventListener("click", ({ target }) => {
    const id = target.closest?.("[data-reveal]")?.dataset.reveal;
    if (id) document.getElementById(id)?.scrollIntoView({ behavior: "smooth" });
  });
})();
