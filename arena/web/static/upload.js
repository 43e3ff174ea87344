// Refuses a file that is too large before it is sent.
"use strict";

document.getElementById("file").addEventListener("change", ({ target: input }) => {
  const tooLarge = input.files[0]?.size > Number(input.dataset.most);
  input.setCustomValidity(tooLarge ? input.dataset.refusal : "");
  if (tooLarge) input.reportValidity();
});
