
// The constraints, to copy or download whole.
function offerRule(files) {
  const button = (words, act) => {
    const node = add(byId("rule-buttons"), "button", words);
    node.addEventListener("click", () => act(node));
  };
  button("Copy", async (node) => {
    getSelection().selectAllChildren(byId("rule-text"));
    await navigator.clipboard?.writeText(files.txt).then(() => (node.textContent = "Copied"), () => {});
  });
  for (const [suffix, text] of Object.entries(files).reverse()) {
    button(`Download .${suffix}`, () => {
      const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
      Object.assign(document.createElement("a"), { href, download: `constraints.${suffix}` }).click();
    });
  }
}

if (data.files.txt) offerRule(data.files);
